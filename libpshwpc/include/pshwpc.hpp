// libpshwpc for C++11 and later.
#ifndef PSHWPC_HPP
#define PSHWPC_HPP

#include <string>
#include <utility>

#include "pshwpc.h"

namespace ps {

// A region that lasts as long as this object:  ps::Region region("solve");
class Region {
 public:
  // `name` must last as long as this object, as a literal does.
  explicit Region(const char* name) noexcept : name_(name), status_(ps_hwpc_region_begin(name)) {}
  explicit Region(std::string name) noexcept
      : kept_(std::move(name)), name_(kept_.c_str()), status_(ps_hwpc_region_begin(name_)) {}
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (status_ == PS_SUCCESS) ps_hwpc_region_end(name_);
  }

  // What ps_hwpc_region_begin returned.
  int status() const noexcept { return status_; }

 private:
  std::string kept_;
  const char* name_;
  int status_;
};

}  // namespace ps

#endif
