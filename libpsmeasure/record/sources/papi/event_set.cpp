#include "libpsmeasure/record/sources/papi/event_set.hpp"

#include <papi.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/lazy_library.hpp"
#include "libpsmeasure/plan/events/papi_library.hpp"

namespace pskit {
namespace {

constexpr int kCpuComponent = 0;

void check(int result, std::string_view action) {
  if (result == PAPI_OK) return;
  const char* reason = LAZY(PAPI, PAPI_strerror)(result);
  fail("PAPI cannot {} ({})", action, reason != nullptr ? reason : "unknown error");
}

void follow_process(int set, Domain domain, pid_t pid) {
  PAPI_option_t option{};
  option.domain.eventset = set;
  option.domain.domain = (domain != Domain::kKernel ? PAPI_DOM_USER : 0) |
                         (domain != Domain::kUser ? PAPI_DOM_KERNEL : 0);
  // Setting it makes PAPI probe the hardware, so the default is left alone.
  if (domain != Domain::kUser)
    check(LAZY(PAPI, PAPI_set_opt)(PAPI_DOMAIN, &option), "count in this domain");
  check(LAZY(PAPI, PAPI_attach)(set, static_cast<unsigned long>(pid)), "attach to a process here");
  option = {};
  option.inherit.eventset = set;
  option.inherit.inherit = PAPI_INHERIT_ALL;
  check(LAZY(PAPI, PAPI_set_opt)(PAPI_INHERIT, &option), "follow threads and children here");
}

}  // namespace

PapiEventSets::Set::Set(int own_component) : handle(PAPI_NULL), component(own_component) {
  check(LAZY(PAPI, PAPI_create_eventset)(&handle), "create an event set");
}

PapiEventSets::Set::Set(Set&& other) noexcept
    : handle(std::exchange(other.handle, PAPI_NULL)),
      component(other.component),
      places(std::move(other.places)) {}

PapiEventSets::Set::~Set() {
  if (handle == PAPI_NULL) return;
  LAZY(PAPI, PAPI_stop)(handle, nullptr);
  LAZY(PAPI, PAPI_cleanup_eventset)(handle);
  LAZY(PAPI, PAPI_destroy_eventset)(&handle);
}

PapiEventSets::PapiEventSets(const std::vector<std::string>& names, Domain domain, pid_t pid)
    : event_count_(names.size()) {
  if (const auto obstacle = papi::start()) fail("{}", *obstacle);
  for (size_t place = 0; place < names.size(); ++place) {
    int code = 0;
    if (LAZY(PAPI, PAPI_event_name_to_code)(names[place].c_str(), &code) != PAPI_OK) {
      fail("{}", papi::cpu_obstacle().value_or("the installed PAPI lacks " + names[place]));
    }
    Set& set = set_for(LAZY(PAPI, PAPI_get_event_component)(code), domain, pid);
    check(LAZY(PAPI, PAPI_add_event)(set.handle, code),
          set.places.empty() ? "count " + names[place]
                             : "fit all these events on the counters at once");
    set.places.push_back(place);
  }
}

PapiEventSets::Set& PapiEventSets::set_for(int component, Domain domain, pid_t pid) {
  const auto found = std::ranges::find(sets_, component, &Set::component);
  if (found != sets_.end()) return *found;
  Set& set = sets_.emplace_back(component);
  check(LAZY(PAPI, PAPI_assign_eventset_component)(set.handle, component),
        "use the event's component");
  if (component == kCpuComponent) follow_process(set.handle, domain, pid);
  return set;
}

bool PapiEventSets::uses_cpu_counters() const {
  return std::ranges::count(sets_, kCpuComponent, &Set::component) > 0;
}

void PapiEventSets::start() {
  for (const Set& set : sets_) check(LAZY(PAPI, PAPI_start)(set.handle), "start counting");
}

std::vector<long long> PapiEventSets::read() const {
  std::vector<long long> values(event_count_);
  for (const Set& set : sets_) {
    std::vector<long long> own(set.places.size());
    check(LAZY(PAPI, PAPI_read)(set.handle, own.data()),
          "read its counters; another program may have taken them");
    for (size_t i = 0; i < own.size(); ++i) values[set.places[i]] = own[i];
  }
  return values;
}

}  // namespace pskit
