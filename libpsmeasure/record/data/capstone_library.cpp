#include "libpsmeasure/record/data/capstone_library.hpp"

#include "common/error.hpp"
#include "common/lazy_library.hpp"

namespace pskit {

Capstone::Capstone(cs_arch architecture, cs_mode mode) {
  if (LAZY(CAPSTONE, cs_open)(architecture, mode, &handle_) != CS_ERR_OK)
    fail("this build of Capstone cannot decode this CPU's instructions; install another");
  LAZY(CAPSTONE, cs_option)(handle_, CS_OPT_DETAIL, CS_OPT_ON);
  instruction_ = LAZY(CAPSTONE, cs_malloc)(handle_);
}

Capstone::~Capstone() {
  LAZY(CAPSTONE, cs_free)(instruction_, 1);
  LAZY(CAPSTONE, cs_close)(&handle_);
}

const cs_insn* Capstone::decode(std::string_view code, uint64_t address) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(code.data());
  size_t size = code.size();
  const bool is_known =
      LAZY(CAPSTONE, cs_disasm_iter)(handle_, &bytes, &size, &address, instruction_);
  return is_known ? instruction_ : nullptr;
}

std::string_view Capstone::register_name(unsigned id) const {
  const char* name = id != 0 ? LAZY(CAPSTONE, cs_reg_name)(handle_, id) : nullptr;
  return name != nullptr ? name : "";
}

std::vector<unsigned> Capstone::written_registers(const cs_insn& instruction) const {
  cs_regs read;
  cs_regs written;
  uint8_t reads = 0;
  uint8_t writes = 0;
  LAZY(CAPSTONE, cs_regs_access)(handle_, &instruction, read, &reads, written, &writes);
  return {written, written + writes};
}

}  // namespace pskit
