// os.h for Windows.
#include "os.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

enum { NANOSECONDS_PER_SECOND = 1000000000, LARGEST_READ = 1 << 30 };

_Static_assert(sizeof(OsMutex) == sizeof(SRWLOCK), "OsMutex stands in for SRWLOCK");
_Static_assert(sizeof(OsCondition) == sizeof(CONDITION_VARIABLE), "and OsCondition for this");

void os_mutex_init(OsMutex *mutex) { InitializeSRWLock((SRWLOCK *)mutex); }
void os_mutex_destroy(OsMutex *mutex) { (void)mutex; }
void os_mutex_lock(OsMutex *mutex) { AcquireSRWLockExclusive((SRWLOCK *)mutex); }
bool os_mutex_try_lock(OsMutex *mutex) { return TryAcquireSRWLockExclusive((SRWLOCK *)mutex); }
void os_mutex_unlock(OsMutex *mutex) { ReleaseSRWLockExclusive((SRWLOCK *)mutex); }

void os_condition_init(OsCondition *condition) {
  InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void os_condition_destroy(OsCondition *condition) { (void)condition; }

bool os_condition_wait_for(OsCondition *condition, OsMutex *mutex, uint32_t milliseconds) {
  return SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, milliseconds,
                                   0);
}

void os_condition_wait(OsCondition *condition, OsMutex *mutex) {
  os_condition_wait_for(condition, mutex, INFINITE);
}

void os_condition_signal(OsCondition *condition) {
  WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void os_condition_broadcast(OsCondition *condition) {
  WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

typedef struct Task {
  void (*run)(void *);
  void *argument;
  struct Task *next;
} Task;

static Task *task_new(void (*run)(void *), void *argument, Task *next) {
  Task *task = malloc(sizeof *task);
  if (task) *task = (Task){run, argument, next};
  return task;
}

static void WINAPI run_tasks(void *first) {
  for (Task *next = first; next;) {
    Task task = *next;
    free(next);
    task.run(task.argument);
    next = task.next;
  }
}

// Our threads and their cleanups may outlive the class loader that loaded this library.
static void keep_library_loaded(void) {
  static const wchar_t inside_this_library;
  HMODULE module;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                     &inside_this_library, &module);
}

static DWORD WINAPI thread_main(void *task) {
  run_tasks(task);
  return 0;
}

bool os_thread_start(void (*run)(void *), void *argument) {
  keep_library_loaded();
  Task *task = task_new(run, argument, NULL);
  HANDLE thread = task ? CreateThread(NULL, 0, thread_main, task, 0, NULL) : NULL;
  if (!thread) {
    free(task);
    return false;
  }
  CloseHandle(thread);
  return true;
}

static DWORD exit_slot;

static BOOL WINAPI create_exit_slot(INIT_ONCE *once, void *parameter, void **context) {
  (void)once;
  (void)parameter;
  (void)context;
  keep_library_loaded();
  exit_slot = FlsAlloc(run_tasks);
  return exit_slot != FLS_OUT_OF_INDEXES;
}

bool os_thread_at_exit(void (*cleanup)(void *), void *argument) {
  static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
  if (!InitOnceExecuteOnce(&once, create_exit_slot, NULL, NULL)) return false;
  Task *task = task_new(cleanup, argument, FlsGetValue(exit_slot));
  if (task && FlsSetValue(exit_slot, task)) return true;
  free(task);
  return false;
}

uint64_t os_thread_id(void) { return GetCurrentThreadId(); }
uint64_t os_thread_self(void) { return GetCurrentThreadId(); }
void os_thread_yield(void) { SwitchToThread(); }

void os_sleep_microseconds(uint32_t microseconds) {
  Sleep((DWORD)(((uint64_t)microseconds + 999) / 1000));
}

uint32_t os_cpu_count(void) {
  DWORD_PTR process = 0;
  DWORD_PTR system = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &process, &system);
  uint32_t count = 0;
  for (; process; process &= process - 1) count++;
  // The mask is empty when the process spans several processor groups.
  return count ? count : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

uint64_t os_nanoseconds(void) {
  LARGE_INTEGER counter;
  LARGE_INTEGER frequency;
  QueryPerformanceCounter(&counter);
  QueryPerformanceFrequency(&frequency);
  uint64_t ticks = (uint64_t)counter.QuadPart;
  uint64_t rate = (uint64_t)frequency.QuadPart;
  return (ticks / rate * NANOSECONDS_PER_SECOND) + (ticks % rate * NANOSECONDS_PER_SECOND / rate);
}

// Here a handler has no flags to lose.
void os_signals_save(void) {}
void os_signals_restore(void) {}

void *os_pages_allocate(size_t bytes) {
  return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void os_pages_free(void *pages, size_t bytes) {
  (void)bytes;
  if (pages) VirtualFree(pages, 0, MEM_RELEASE);
}

size_t os_memory_readable(const void *start, size_t wanted) {
  size_t readable = 0;
  while (readable < wanted) {
    MEMORY_BASIC_INFORMATION region;
    if (!VirtualQuery((const char *)start + readable, &region, sizeof region)) break;
    if (region.State != MEM_COMMIT || (region.Protect & (PAGE_NOACCESS | PAGE_GUARD))) break;
    readable = (uintptr_t)region.BaseAddress + region.RegionSize - (uintptr_t)start;
  }
  return readable < wanted ? readable : wanted;
}

static void describe_error(DWORD error, char *problem, size_t problem_size) {
  wchar_t wide[256];
  char text[3 * 256];
  DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                error, 0, wide, sizeof wide / sizeof *wide, NULL);
  while (length > 0 && wcschr(L" .\r\n", wide[length - 1])) length--;
  int bytes = WideCharToMultiByte(CP_UTF8, 0, wide, (int)length, text, sizeof text, NULL, NULL);
  (void)snprintf(problem, problem_size, "%.*s (error %u)", bytes, text, (unsigned)error);
}

// From malloc, with backslashes, which the loader's altered search requires.
static wchar_t *wide_path(const char *path) {
  int length = MultiByteToWideChar(CP_UTF8, 0, path, -1, NULL, 0);
  wchar_t *wide = length > 0 ? malloc((size_t)length * sizeof *wide) : NULL;
  if (!wide) {
    SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return NULL;
  }
  MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, length);
  for (wchar_t *slash = wide; (slash = wcschr(slash, L'/'));) *slash = L'\\';
  return wide;
}

void *os_library_open(const char *path, char *problem, size_t problem_size) {
  wchar_t *wide = wide_path(path);
  // A library given by path finds its own dependencies beside it.
  DWORD flags = wide && wcschr(wide, L'\\') ? LOAD_WITH_ALTERED_SEARCH_PATH : 0;
  HMODULE library = wide ? LoadLibraryExW(wide, NULL, flags) : NULL;
  if (!library) describe_error(GetLastError(), problem, problem_size);
  free(wide);
  return library;
}

void *os_library_symbol(void *library, const char *name) {
  return (void *)(uintptr_t)GetProcAddress(library, name);
}

static OsFileResult file_failure(DWORD error, char *problem, size_t problem_size) {
  describe_error(error, problem, problem_size);
  return error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND ? OS_FILE_MISSING
                                                                        : OS_FILE_UNREADABLE;
}

static OsFileResult read_open_file(HANDLE file, uint64_t limit, uint8_t **content, size_t *size,
                                   char *problem, size_t problem_size) {
  LARGE_INTEGER file_size;
  if (!GetFileSizeEx(file, &file_size)) return file_failure(GetLastError(), problem, problem_size);
  size_t length = (size_t)file_size.QuadPart;
  if (length > limit) {
    *size = length;
    return OS_FILE_TOO_LARGE;
  }
  uint8_t *bytes = malloc(length + 1);
  if (!bytes) return file_failure(ERROR_NOT_ENOUGH_MEMORY, problem, problem_size);
  size_t filled = 0;
  while (filled < length) {
    DWORD count = length - filled < LARGEST_READ ? (DWORD)(length - filled) : LARGEST_READ;
    if (!ReadFile(file, bytes + filled, count, &count, NULL)) {
      OsFileResult result = file_failure(GetLastError(), problem, problem_size);
      free(bytes);
      return result;
    }
    if (count == 0) break;
    filled += count;
  }
  bytes[filled] = 0;
  *content = bytes;
  *size = filled;
  return OS_FILE_READ;
}

OsFileResult os_file_read(const char *path, uint64_t limit, uint8_t **content, size_t *size,
                          char *problem, size_t problem_size) {
  *content = NULL;
  *size = 0;
  wchar_t *wide = wide_path(path);
  if (!wide) return file_failure(GetLastError(), problem, problem_size);
  DWORD attributes = GetFileAttributesW(wide);
  HANDLE file =
      CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                  OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
  DWORD error = GetLastError();
  free(wide);
  if (file != INVALID_HANDLE_VALUE) {
    OsFileResult result = read_open_file(file, limit, content, size, problem, problem_size);
    CloseHandle(file);
    return result;
  }
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY)) {
    (void)snprintf(problem, problem_size, "it is a folder");
    return OS_FILE_UNREADABLE;
  }
  return file_failure(error, problem, problem_size);
}

#endif
