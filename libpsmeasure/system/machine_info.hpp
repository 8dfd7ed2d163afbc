// What /proc and /sys say about this machine.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// `root` holds proc/ and sys/; tests give a made-up tree.
Machine describe_machine(const std::string& root = "");

std::vector<int> online_cpus();

// The kernel's notation: "0-3,8".
std::vector<int> parse_cpu_list(std::string_view text);

}  // namespace pskit
