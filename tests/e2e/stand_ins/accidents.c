// Preloaded into kitprobe, it does what these variables say:
//   ACCIDENT_SIGNAL, ACCIDENT_AT_RENAME  send it that signal just before that rename, counting from 1
//   ACCIDENT_CLOCK                       add these seconds to the time of day
//   ACCIDENT_DEAD_MOUNT                  while this path exists, a look at it does not return
//   ACCIDENT_CHECKS_HELD                 a program of the suite that is asked to run checks makes this file, and waits

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static const char* setting(const char* name) {
  return strcmp(program_invocation_short_name, "kitprobe") == 0 ? getenv(name) : NULL;
}

static int number(const char* name) {
  return setting(name) == NULL ? 0 : atoi(setting(name));
}

__attribute__((constructor)) static void hold_checks(int count, char** words) {
  const char* held = getenv("ACCIDENT_CHECKS_HELD");
  if (held == NULL || count < 2 || strcmp(words[1], "run") != 0) return;
  close(creat(held, 0600));
  pause();
}

int rename(const char* from, const char* to) {
  static _Atomic int count;
  if (++count == number("ACCIDENT_AT_RENAME")) {
    kill(getpid(), number("ACCIDENT_SIGNAL"));
    usleep(20000);  // lets the thread that takes signals start its work
  }
  return REAL(rename)(from, to);
}

int clock_gettime(clockid_t clock, struct timespec* time) {
  const int result = REAL(clock_gettime)(clock, time);
  if (clock == CLOCK_REALTIME) time->tv_sec += number("ACCIDENT_CLOCK");
  return result;
}

int stat(const char* path, struct stat* status) {
  const char* dead = setting("ACCIDENT_DEAD_MOUNT");
  while (dead != NULL && strcmp(path, dead) == 0 && access(dead, F_OK) == 0) usleep(20000);
  return REAL(stat)(path, status);
}
