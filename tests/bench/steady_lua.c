// Runs one Lua script and does the same work every time, under any tool. Lua seeds its hashes with the time and with
// addresses on the stack and the heap, and hashes objects by their address, so all of those are fixed here.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

enum { STACK_BYTES = 8 << 20 };
static char* top = (char*)0x200000000;
static const char* script;
static int status;

time_t time(time_t* now) { return now ? *now = 0 : 0; }

static void* allocate(void* unused, void* old, size_t old_size, size_t size) {
  if (size == 0) return NULL;
  if (old && size <= old_size) return old;
  char* block = top;
  top += (size + 15) & ~15ul;
  return old ? memcpy(block, old, old_size) : block;
}

static void run(void) {
  lua_State* lua = lua_newstate(allocate, NULL);
  luaL_openlibs(lua);
  status = luaL_dofile(lua, script);
}

int main(int argc, char** argv) {
  static ucontext_t caller, callee;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  if (argc != 2 || mmap(top, 2ul << 30, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) return 2;
  getcontext(&callee);
  callee.uc_stack = (stack_t){.ss_sp = allocate(NULL, NULL, 0, STACK_BYTES), .ss_size = STACK_BYTES};
  callee.uc_link = &caller;
  script = argv[1];
  makecontext(&callee, run, 0);
  swapcontext(&caller, &callee);
  return status;
}
