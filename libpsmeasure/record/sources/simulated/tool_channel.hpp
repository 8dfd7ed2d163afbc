// psrun's end of the socket that channel.h describes.
#pragma once

#include <sys/types.h>

#include <cstring>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "common/unique_fd.hpp"
#include "libpsmeasure/record/sources/simulated/channel.h"

namespace pskit {

// A record's body and text. What it lacks of either reads as zeros.
struct ToolRecord {
  uint32_t kind = 0;
  std::string_view bytes;

  template <typename Body>
  Body body() const {
    Body copy{};
    std::memcpy(&copy, bytes.data(), std::min(bytes.size(), sizeof copy));
    return copy;
  }
  template <typename Body>
  std::string_view text_after() const {
    const std::string_view padded = bytes.substr(std::min(bytes.size(), sizeof(Body)));
    return padded.substr(0, padded.find_last_not_of('\0') + 1);
  }
};

// Returns false, having passed on nothing, where the packet is text of the log.
bool read_records(std::string_view packet, const std::function<void(const ToolRecord&)>& consume);

class ToolChannel {
 public:
  // Throws where there is no socket to be had.
  ToolChannel();

  int descriptor() const { return own_end_.get(); }
  // A child inherits it, until it is closed here.
  int far_descriptor() const { return far_end_.get(); }
  void close_far_end() { far_end_.reset(); }

  struct Packet {
    pid_t sender;
    std::string_view bytes;  // until the next one is received
  };
  // Does not wait.
  std::optional<Packet> receive();

 private:
  UniqueFd own_end_;
  UniqueFd far_end_;
  std::vector<char> buffer_;
};

}  // namespace pskit
