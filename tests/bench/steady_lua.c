// Runs one Lua script, and does the same work every time and under any tool. Link with -Wl,--wrap=luaS_hash: Lua makes
// its seed by hashing the time and some addresses. It also hashes objects by their address, so the heap has a fixed one.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <string.h>
#include <sys/mman.h>

static char* top = (char*)0x200000000;

unsigned __wrap_luaS_hash(const char* text, size_t length, unsigned seed) { return 1; }

static void* allocate(void* unused, void* old, size_t old_size, size_t size) {
  if (size == 0) return NULL;
  if (old && size <= old_size) return old;
  char* block = top;
  top += (size + 15) & ~15ul;
  return old ? memcpy(block, old, old_size) : block;
}

int main(int argc, char** argv) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  if (argc != 2 || mmap(top, 2ul << 30, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) return 2;
  lua_State* lua = lua_newstate(allocate, NULL);
  luaL_openlibs(lua);
  return luaL_dofile(lua, argv[1]);
}
