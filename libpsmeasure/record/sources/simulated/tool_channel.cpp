#include "libpsmeasure/record/sources/simulated/tool_channel.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>

#include "common/error.hpp"

namespace pskit {

bool read_records(std::string_view packet, const std::function<void(const ToolRecord&)>& consume) {
  if (ToolRecord{0, packet}.body<uint64_t>() != kPacketMark) return false;
  packet.remove_prefix(sizeof kPacketMark);
  while (packet.size() >= sizeof(RecordHead)) {
    const auto head = ToolRecord{0, packet}.body<RecordHead>();
    const ToolRecord record{head.kind, packet.substr(sizeof head, head.bytes)};
    consume(record);
    packet.remove_prefix(sizeof head + record.bytes.size());
  }
  return true;
}

ToolChannel::ToolChannel() : buffer_(kPacketBytes) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot make a socket for the simulator: {}; raise `ulimit -n`", errno_text());
  own_end_.reset(ends[0]);
  far_end_.reset(ends[1]);
  const int yes = 1;
  ::setsockopt(own_end_.get(), SOL_SOCKET, SO_PASSCRED, &yes, sizeof yes);
  // The kernel grants what it can. The program waits whenever this is full.
  const int room = 4 << 20;
  ::setsockopt(far_end_.get(), SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  ::fcntl(far_end_.get(), F_SETFD, 0);
}

std::optional<ToolChannel::Packet> ToolChannel::receive() {
  iovec content{buffer_.data(), buffer_.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
  msghdr message{};
  message.msg_iov = &content;
  message.msg_iovlen = 1;
  message.msg_control = control.data();
  message.msg_controllen = control.size();
  const ssize_t size = ::recvmsg(own_end_.get(), &message, MSG_DONTWAIT);
  const cmsghdr* credentials = size >= 0 ? CMSG_FIRSTHDR(&message) : nullptr;
  if (credentials == nullptr) return std::nullopt;
  ucred sender{};
  std::memcpy(&sender, CMSG_DATA(credentials), sizeof sender);
  return Packet{sender.pid, {buffer_.data(), static_cast<size_t>(size)}};
}

}  // namespace pskit
