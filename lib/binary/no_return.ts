/** Functions of the C and C++ run-time libraries that never return. A binary's own are told by their code. */
const NAMES = new Set([
  ...["abort", "exit", "_exit", "_Exit", "quick_exit", "thrd_exit", "pthread_exit", "__libc_start_main"],
  ...["longjmp", "_longjmp", "siglongjmp", "__longjmp_chk", "err", "errx", "verr", "verrx"],
  ...["__assert_fail", "__assert_perror_fail", "__stack_chk_fail", "__chk_fail", "__fortify_fail", "_Unwind_Resume"],
  ...["__cxa_throw", "__cxa_rethrow", "__cxa_bad_cast", "__cxa_bad_typeid", "__cxa_pure_virtual"],
  ...["__cxa_deleted_virtual", "__cxa_call_unexpected", "__cxa_call_terminate", "__cxa_throw_bad_array_new_length"],
]);
const MANGLED =
  /^_ZN?St(3__1|15__exception_ptr)?\d+(__throw_|terminate|rethrow_exception|__glibcxx_assert_fail|__libcpp_verbose_abort)/;

export function isKnownNoReturn(symbol: string): boolean {
  const name = symbol.replace(/@.*/, "");
  return NAMES.has(name) || MANGLED.test(name);
}
