// Each program runs in a job object, which ends all that it started, even if kitprobe itself is killed. It has to
// start suspended to be put there in time, so this calls CreateProcessW itself.

#include <algorithm>
#include <array>
#include <chrono>

#include "probe/system/hand_over.h"
#include "probe/system/real_host.h"
#include "probe/system/supervise.h"
#include "probe/system/win32.h"

namespace kitprobe {
namespace {

using Clock = std::chrono::steady_clock;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(last_error());
}

// As the C runtime splits it again: backslashes count double only in front of a quote.
std::string quoted(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\"") == std::string::npos) return word;
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') text.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, '\\') + '"';
}

struct Pipe {
  Handle read_end;
  Handle write_end;
};

Pipe make_pipe() {
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  require(CreatePipe(&read_end, &write_end, nullptr, 65536) != 0);
  return {Handle(read_end), Handle(write_end)};
}

struct Child {
  Handle job;
  Handle process;
  Handle out;
  Handle err;
};

Handle make_job() {
  Handle job(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  require(job && SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits) != 0);
  return job;
}

// Starts the program in `job`, with these three streams.
Handle start_in(const Handle& job, const Command& command, const std::array<HANDLE, 3>& streams, DWORD flags) {
  std::string line = quoted(command.program.native_text());
  for (const std::string& argument : command.arguments) line += " " + quoted(argument);
  std::wstring variables;
  for (const std::string& assignment : command.environment.assignments()) variables += wide(assignment) + L'\0';
  variables += L'\0';

  STARTUPINFOW start{.cb = sizeof start,
                     .dwFlags = STARTF_USESTDHANDLES,
                     .hStdInput = streams[0],
                     .hStdOutput = streams[1],
                     .hStdError = streams[2]};
  for (HANDLE end : streams) SetHandleInformation(end, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  PROCESS_INFORMATION started{};
  require(CreateProcessW(wide(command.program).c_str(), wide(line).data(), nullptr, nullptr, TRUE,
                         CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | flags, variables.data(),
                         command.folder.empty() ? nullptr : wide(command.folder).c_str(), &start, &started) != 0);
  Handle process(started.hProcess);
  const Handle thread(started.hThread);
  if (AssignProcessToJobObject(job.get(), process.get()) == 0) {
    const std::error_code error = last_error();
    TerminateProcess(process.get(), 1);
    throw std::system_error(error);
  }
  ResumeThread(thread.get());
  return process;
}

// No two may run at once, or one child would inherit the other's pipes.
Child launch(const Command& command) {
  const Pipe in = make_pipe();
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  DWORD written = 0;  // an input is a few lines, which the pipe holds with no reader
  if (!command.input.empty())
    WriteFile(in.write_end.get(), command.input.data(), static_cast<DWORD>(command.input.size()), &written, nullptr);
  Child child{.job = make_job(), .out = std::move(out.read_end), .err = std::move(err.read_end)};
  child.process = start_in(child.job, command, {in.read_end.get(), out.write_end.get(), err.write_end.get()},
                           CREATE_NEW_PROCESS_GROUP);
  return child;
}

// Takes what the pipe holds now, and says whether that was anything.
bool read_available(const Handle& pipe, std::string& text) {
  DWORD count = 0;
  if (PeekNamedPipe(pipe.get(), nullptr, 0, nullptr, &count, nullptr) == 0 || count == 0) return false;
  std::array<char, 65536> block;
  if (ReadFile(pipe.get(), block.data(), std::min(count, DWORD{block.size()}), &count, nullptr) == 0) return false;
  text.append(block.data(), count);
  return true;
}

// Gathers output until the child exits or breaks a limit.
Outcome watch(const Child& child, const Command& command) {
  Outcome outcome;
  auto deadline = Clock::now() + command.deadline;
  for (bool had_news = false;;) {
    const bool has_exited = WaitForSingleObject(child.process.get(), had_news ? 0 : 10) == WAIT_OBJECT_0;
    had_news = read_available(child.out, outcome.out);
    had_news = read_available(child.err, outcome.err) || had_news;
    if (had_news && command.output_renews_deadline) deadline = Clock::now() + command.deadline;
    if (outcome.out.size() + outcome.err.size() > command.output_limit) {
      outcome.ending = Ending::flooded;
      return outcome;
    }
    if (DWORD status = 0; has_exited && !had_news && GetExitCodeProcess(child.process.get(), &status) != 0) {
      outcome.status = static_cast<int>(status);
      return outcome;
    }
    if (Clock::now() > deadline) {
      outcome.ending = Ending::timed_out;
      return outcome;
    }
  }
}

void end_all(const Child& child) {
  TerminateJobObject(child.job.get(), 1);
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION state{};
  for (int tries = 0; tries < 100; ++tries) {  // a process stuck in a driver must not hold kitprobe up
    QueryInformationJobObject(child.job.get(), JobObjectBasicAccountingInformation, &state, sizeof state, nullptr);
    if (state.ActiveProcesses == 0) return;
    Sleep(5);
  }
}

Outcome see_through(Child& child, const Command& command) {
  Outcome outcome = watch(child, command);
  end_all(child);
  return outcome;
}

}  // namespace

Outcome RealProcesses::run(const Command& command) const {
  return supervise(command, launch, end_all, see_through);
}

// Windows cannot replace a process, so this one waits. Ctrl-C reaches both, and is the command's to act on.
void hand_over(const Command& command) {
  const Handle job = make_job();
  SetConsoleCtrlHandler([](DWORD) -> BOOL { return TRUE; }, TRUE);
  const Handle process =
      start_in(job, command,
               {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE), GetStdHandle(STD_ERROR_HANDLE)}, 0);
  WaitForSingleObject(process.get(), INFINITE);
  DWORD status = 1;
  GetExitCodeProcess(process.get(), &status);

  // What the command left running, such as a compiler's server, is meant to stay.
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION no_limits{};
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &no_limits, sizeof no_limits);
  ExitProcess(status);
}

}  // namespace kitprobe
