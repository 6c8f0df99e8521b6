// Starting the GPU's driver takes most of a proof whose build is cached, and it is started twice: by the query for the
// GPUs, and by the checks. So the checks that passed last time are started at once, beside that query and the search.
//
// Nothing is taken on trust. The proof still works out what to run, and gets the early outcome only if it asks for the
// very same command, of an unchanged program. Any other early run is stopped.
#pragma once

#include <atomic>
#include <future>
#include <mutex>

#include "toolchains/host/host.h"

namespace kitprobe {

class HeadStart : public Processes {
 public:
  // Starts the commands that were remembered under `key`, which stands for all that was asked for.
  HeadStart(const Host& host, std::string key);
  HeadStart(const HeadStart&) = delete;
  HeadStart& operator=(const HeadStart&) = delete;
  ~HeadStart() override;

  Outcome run(const Command& command) const override;

  // Keeps this run's commands on GPUs for the next run, if each GPU had one and all passed. Otherwise forgets them.
  void remember(std::size_t gpu_count) const;

 private:
  struct EarlyRun {
    Command command;
    std::string program_state;
    std::shared_ptr<std::atomic<bool>> is_unwanted;
    std::future<Outcome> outcome;
  };

  void stop_early_runs() const;

  const Host& host_;
  std::string key_;
  std::string remembered_;
  mutable std::mutex mutex_;
  mutable std::vector<EarlyRun> early_;
  mutable std::vector<Command> asked_;
  mutable bool all_passed_ = true;
};

}  // namespace kitprobe
