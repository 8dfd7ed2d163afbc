// What reports are called, where the user gives no exact name.
#pragma once

#include <string>

#include "libpsreport/model/report.hpp"

namespace pskit {

// `chosen`, unless that is empty or ends in '/': then the program's name follows.
std::string report_prefix(const std::string& chosen, const Execution& execution);
// PREFIX.PID.HOST or PREFIX.THREAD.PID.HOST, then the extension.
std::string default_report_name(const std::string& prefix, const Execution& execution,
                                bool by_thread, const std::string& extension);

std::string without_extension(const std::string& path);
// "a.b.xml" and 2 give "a.b.2.xml".
std::string with_number(const std::string& path, unsigned number);

// Pids repeat, above all in containers, so a name that is taken gets a number, from `first_number`
// up. Returns the path.
std::string create_under_free_name(const std::string& name, const std::string& content,
                                   unsigned first_number = 2);

}  // namespace pskit
