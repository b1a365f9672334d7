/** Functions of the C and C++ run-time libraries that never return. A binary's own are told by their code. */

/** The languages reserve these names, so no program has a function of its own that is called so. */
const RESERVED = new Set([
  ...["_exit", "_Exit", "__libc_start_main", "_longjmp", "__longjmp_chk", "_Unwind_Resume"],
  ...["__assert_fail", "__assert_perror_fail", "__stack_chk_fail", "__chk_fail", "__fortify_fail"],
  ...["__cxa_throw", "__cxa_rethrow", "__cxa_bad_cast", "__cxa_bad_typeid", "__cxa_pure_virtual"],
  ...["__cxa_deleted_virtual", "__cxa_call_unexpected", "__cxa_call_terminate", "__cxa_throw_bad_array_new_length"],
]);
const MANGLED =
  /^_ZN?St(3__1|15__exception_ptr)?\d+(__throw_|terminate|rethrow_exception|__glibcxx_assert_fail|__libcpp_verbose_abort)/;
/** A program, or one of its libraries, may use these for anything. */
const OF_THE_C_LIBRARY = new Set([
  ...["abort", "exit", "quick_exit", "thrd_exit", "pthread_exit", "longjmp", "siglongjmp"],
  ...["err", "errx", "verr", "verrx"],
]);

export function isKnownNoReturn(symbol: string, isFromCLibrary: boolean): boolean {
  const name = symbol.replace(/@.*/, "");
  return RESERVED.has(name) || MANGLED.test(name) || (isFromCLibrary && OF_THE_C_LIBRARY.has(name));
}
