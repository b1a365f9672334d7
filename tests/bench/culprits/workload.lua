-- Indexes words, keeps sparse tables, builds and searches text, sorts, calls methods and writes a log.
local out = assert(io.open("/dev/null", "w"))

local function index()
  local counts = {}
  for round = 1, 3 do
    for i = 1, 30000 do
      local key = "item_" .. i
      counts[key] = (counts[key] or 0) + round
    end
  end
  return counts
end

local function sparse()
  local offsets, sum = {}, 0
  for i = 1, 20000 do offsets[i * 256] = i end
  for _ = 1, 10 do
    for i = 1, 20000 do sum = sum + offsets[i * 256] end
  end
  return sum
end

local function text()
  local words, found = {}, 0
  for i = 1, 300 do table.insert(words, "word" .. i % 37) end
  for _ = 1, 600 do
    local line = table.concat(words, " ")
    found = found + #line:upper() + #("-"):rep(200)
    for _ = 1, 20 do found = found + (line:find("#end", 1, true) or 0) end
    for i = 1, 100 do found = found + line:byte(i) + #line:sub(i, i + 3) end
  end
  return found
end

local Point = {}
Point.__index = Point
function Point:plus(other) return setmetatable({ x = self.x + other.x, y = self.y + other.y }, Point) end

local function objects()
  local at, step = setmetatable({ x = 0, y = 0 }, Point), { x = 1, y = 2 }
  for _ = 1, 120000 do at = at:plus(step) end
  return at.x
end

local function sorting()
  local values = {}
  for i = 1, 15000 do table.insert(values, i * 7919 % 10007) end
  table.sort(values, function(a, b) return a < b end)
  return values[1]
end

local kept = index()
for key, count in pairs(kept) do out:write(key, " ", count, "\n") end
print(sparse(), text(), objects(), sorting())
