// Who made a document, where and when.
#pragma once

#include <ctime>
#include <string>

namespace pskit {

struct Provenance {
  std::string generator;
  std::string date;
  std::string hostname;
  std::string domainname;
  std::string username;
};

Provenance current_provenance(const std::string& generator);

// As ctime() gives it in the C locale.
std::string report_date(std::time_t time);

}  // namespace pskit
