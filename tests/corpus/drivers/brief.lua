-- Few enough instructions to single-step: calls, tables, strings and a sort.
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
local numbers, words = {}, {}
for i = 1, 150 do numbers[i] = i * 7919 % 1009 end
table.sort(numbers, function(x, y) return x > y end)
for i = 1, 60 do words[i] = string.format("%s%d", ("abcdefgh"):sub(i % 4 + 1), numbers[i]) end
print(fib(13), #table.concat(words, " "):gsub("%d+", string.reverse))
