#pragma once

#include <system_error>

#include "probe/system/this_process.h"
#include "toolchains/host/processes.h"

namespace kitprobe {

// Starts a child and sees it through, with no moment at which an interrupt would leave it running.
template <typename Child>
Outcome supervise(const Command& command, Child (*launch)(const Command&), void (*end_all)(const Child&),
                  Outcome (*see_through)(Child&, const Command&)) {
  Child child;
  // This lock also keeps two launches apart, as one's pipes would else leak into the other.
  auto until_registered = defer_interrupts();
  try {
    child = launch(command);
  } catch (const std::system_error& error) {
    return {.ending = Ending::not_started, .err = error.code().message()};
  }
  const OnInterrupt on_interrupt([&] { end_all(child); });
  until_registered.unlock();
  return see_through(child, command);
}

}  // namespace kitprobe
