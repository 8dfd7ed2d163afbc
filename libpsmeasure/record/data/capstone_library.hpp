#pragma once

#include <capstone/capstone.h>

#include <optional>
#include <string_view>
#include <vector>

namespace pskit {

// One of Capstone's decoders. The library is loaded only when --data needs it.
class Capstone {
 public:
  // Throws where it cannot be loaded.
  Capstone(cs_arch architecture, cs_mode mode);
  Capstone(const Capstone&) = delete;
  Capstone& operator=(const Capstone&) = delete;
  ~Capstone();

  // Of the first instruction; null where Capstone does not know it. Valid until the next call.
  const cs_insn* decode(std::string_view code, uint64_t address);
  // Empty for none.
  std::string_view register_name(unsigned id) const;
  // Those that it names, and those that it implies.
  std::vector<unsigned> written_registers(const cs_insn& instruction) const;

 private:
  csh handle_ = 0;
  cs_insn* instruction_ = nullptr;
};

}  // namespace pskit
