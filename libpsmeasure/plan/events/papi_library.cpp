#include "libpsmeasure/plan/events/papi_library.hpp"

#include <fmt/format.h>
#include <papi.h>

#include "common/lazy_library.hpp"
#include "common/text.hpp"

namespace pskit::papi {
namespace {

std::string other_version() {
  return fmt::format("the PAPI in use is not version {}, which pskit was built for; rebuild pskit",
                     version());
}

}  // namespace

std::optional<std::string> absence() {
  static const auto reason = []() -> std::optional<std::string> {
    // pskit's run path does not reach PAPI's own need for libpfm4.
    load_failure(PSKIT_PFM_SONAME);
    const auto failure = load_failure(PSKIT_PAPI_SONAME);
    if (!failure) return std::nullopt;
    return fmt::format("PAPI cannot be loaded ({})", *failure);
  }();
  return reason;
}

bool is_started() {
  return is_loaded(PSKIT_PAPI_SONAME, "PAPI_is_initialized") && !absence() &&
         LAZY(PAPI, PAPI_is_initialized)() != PAPI_NOT_INITED;
}

std::optional<std::string> start() {
  if (auto reason = absence()) return reason;
  if (is_started()) {
    // A program may have started a PAPI of its own, whose structures differ.
    const int own = LAZY(PAPI, PAPI_get_opt)(PAPI_LIB_VERSION, nullptr);
    if (own >> 16 == PAPI_VERSION >> 16) return std::nullopt;
    return other_version();
  }
  // A failure is final; a success is not, since PAPI can be shut down.
  static int result = PAPI_VER_CURRENT;
  if (result == PAPI_VER_CURRENT) result = LAZY(PAPI, PAPI_library_init)(PAPI_VER_CURRENT);
  if (result == PAPI_VER_CURRENT) return std::nullopt;
  if (result > 0 || result == PAPI_EINVAL) return other_version();
  const char* reason = LAZY(PAPI, PAPI_strerror)(result);
  return fmt::format("PAPI did not start: {}", reason != nullptr ? reason : "unknown error");
}

std::optional<std::string> cpu_obstacle() {
  if (auto obstacle = start()) return obstacle;
  const PAPI_component_info_t* cpu = LAZY(PAPI, PAPI_get_component_info)(0);
  if (cpu != nullptr && cpu->disabled == 0) return std::nullopt;
  return fmt::format("PAPI {} has turned its CPU component off ({})", version(),
                     cpu != nullptr ? trim(cpu->disabled_reason) : "it has none");
}

std::optional<EventInfo> find_event(const std::string& name) {
  int code = 0;
  PAPI_event_info_t found{};
  if (start() || LAZY(PAPI, PAPI_event_name_to_code)(name.c_str(), &code) != PAPI_OK ||
      LAZY(PAPI, PAPI_get_event_info)(code, &found) != PAPI_OK) {
    return std::nullopt;
  }
  EventInfo info{
      join(words(found.long_descr), " "), found.units, "", {}, found.derived, found.postfix};
  if (const PAPI_component_info_t* component =
          LAZY(PAPI, PAPI_get_component_info)(found.component_index)) {
    info.component = component->name;
  }
  if (IS_PRESET(code)) {
    for (unsigned i = 0; i < found.count; ++i) info.terms.emplace_back(found.name[i]);
  }
  return info;
}

std::string version() {
  return fmt::format("{}.{}.{}.{}", PAPI_VERSION_MAJOR(PAPI_VERSION),
                     PAPI_VERSION_MINOR(PAPI_VERSION), PAPI_VERSION_REVISION(PAPI_VERSION),
                     PAPI_VERSION_INCREMENT(PAPI_VERSION));
}

}  // namespace pskit::papi
