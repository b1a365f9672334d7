/** Small files in callgrind's and cachegrind's formats, written by hand after Valgrind's manual. */

/** Self costs: main 12 and 3 in a header, fib 20 + 7 in its recursion, memset 100. The other event totals 9. */
export const BY_LINE = `# callgrind format
version: 1
creator: callgrind-3.19.0
pid: 7
cmd:  ./app 10
part: 1
positions: line
events: Ir sysCount
summary: 144 9

ob=(1) /opt/app
fl=(1) app.c
fn=(1) main
16 12 4
fi=(2) inline.h
+2 3
fe=(1)
cfn=(2) fib
calls=1 4
-1 27
cob=(2) /opt/libc.so.6
cfi=(3) ???
cfn=(3) memset
calls=2 0
* 100 5

fn=(2)
4 20
jcnd=1/2 +1
*
fn=(4) fib'2
4 0x7

ob=(2)
fl=(3)
fn=(3)
0 100 5

totals: 142 9
`;

export const CACHEGRIND = `desc: I1 cache:         32768 B, 64 B, 8-way associative
cmd: ./app 10
events: Ir I1mr ILmr Dr
fl=/src/app.c
fn=main
3 10 1 1 4
4 5 . . 2
fn=ns::step(int, char const*)
9 30 0 0 8
summary: 45 1 1 14
`;

/** Addresses in a file that is not at hand, and code that Valgrind gave to no file. */
export const BY_INSTRUCTION = `# callgrind format
creator: callgrind-3.27.1
pid: 8
cmd:  /opt/none
positions: instr line
events: Ir
ob=(1) /opt/none
fn=(1) main
0x1100 3 1
+4 * 1001
jcnd=1000/1001 * *
* *
cob=(2) ???
cfn=(2) hot
calls=1 0x4001200 0
+2 +1 6
* * 1
ob=(2)
fn=(2)
0x4001200 0 6
fn=(3) 0x0000000004001000
0x4001000 0 2
totals: 1011
`;
