#include "psprocess/symbols/disassembler.hpp"

#include <dis-asm.h>

#include <array>
#include <cstdarg>

#include "common/error.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

struct Output {
  Binary& binary;
  CodeRange range;
  std::string text{};
};

int append_formatted(void* output, const char* format, va_list arguments) {
  std::array<char, 256> buffer{};
  const int length = std::vsnprintf(buffer.data(), buffer.size(), format, arguments);
  static_cast<Output*>(output)->text += buffer.data();
  return length;
}

int print(void* output, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = append_formatted(output, format, arguments);
  va_end(arguments);
  return length;
}

template <typename TextStyle>
int print_styled(void* output, TextStyle /*style*/, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = append_formatted(output, format, arguments);
  va_end(arguments);
  return length;
}

// binutils 2.39 added the last argument.
template <typename Info>
void initialize(Info& info, Output& output) {
  if constexpr (requires { info.fprintf_styled_func; }) {
    init_disassemble_info(&info, &output, print, print_styled);
  } else {
    init_disassemble_info(&info, &output, print);
  }
}

void print_address(bfd_vma address, disassemble_info* info) {
  auto& output = *static_cast<Output*>(info->stream);
  output.text += fmt::format("{:x}", address);
  const bool is_local = address >= output.range.start && address < output.range.end;
  if (is_local || output.binary.object().code_section_at(address) == nullptr) return;
  output.text += fmt::format(" <{}>", output.binary.function_at(address));
}

}  // namespace

std::vector<Instruction> disassemble(Binary& binary, CodeRange range) {
  bfd* handle = binary.object().handle();
  const disassembler_ftype decode =
      disassembler(bfd_get_arch(handle), bfd_big_endian(handle), bfd_get_mach(handle), handle);
  if (decode == nullptr) {
    fail(
        "{} is for another architecture than this libopcodes knows. Run psprocess on such a "
        "machine, or build it against binutils-multiarch-dev with BFD_LIBS='-lopcodes-multiarch "
        "-lbfd-multiarch'.",
        binary.object().path());
  }
  std::string bytes = binary.object().code_in(range);
  Output output{binary, range};
  disassemble_info info{};
  initialize(info, output);
  info.arch = bfd_get_arch(handle);
  info.mach = bfd_get_mach(handle);
  info.endian = info.endian_code = BFD_ENDIAN_LITTLE;
  info.buffer = reinterpret_cast<bfd_byte*>(bytes.data());
  info.buffer_vma = range.start;
  info.buffer_length = bytes.size();
  info.print_address_func = print_address;
  disassemble_init_for_target(&info);

  std::vector<Instruction> instructions;
  for (uint64_t address = range.start; address < range.start + bytes.size();) {
    const int length = decode(address, &info);
    const SourcePlace place = binary.place_of(address);
    instructions.push_back({address, length > 0 ? std::string(trim(output.text)) : "(unknown)",
                            std::string(place.file), place.line});
    output.text.clear();
    address += static_cast<uint64_t>(std::max(length, 1));
  }
  disassemble_free_target(&info);
  return instructions;
}

}  // namespace pskit::psprocess
