-- Reading bits. Lua 5.2 has no integers and no bit operators, so this uses
-- arithmetic, and numbers of more than 32 bits are Wireshark's UInt64 and Int64.

local floor = math.floor

local power = { [0] = 1 }
for n = 1, 32 do
	power[n] = power[n - 1] * 2
end

-- fail ends the reading of a message. Any other error is the dissector's own.
local function fail(format, ...)
	error({ problem = format:format(...) })
end

local function as_number(value)
	return type(value) == "userdata" and value:tonumber() or value
end

local Reader = {}
Reader.__index = Reader

local function new_reader(range)
	return setmetatable({ range = range, data = range:len() > 0 and range:raw() or "", pos = 0, stop = range:len() * 8 }, Reader)
end

function Reader:left()
	return self.stop - self.pos
end

function Reader:skip(bits)
	local pos = self.pos
	if pos + bits > self.stop then
		fail("cut short: needs %.0f bits, has %d", bits, self:left())
	end
	self.pos = pos + bits
	return pos
end

-- bits reads up to 32 bits, the most significant first.
function Reader:bits(count)
	local value = 0
	local pos = self:skip(count)
	if count == 8 and pos % 8 == 0 then
		return self.data:byte(floor(pos / 8) + 1)
	end
	while count > 0 do
		local free = 8 - pos % 8
		local taken = math.min(free, count)
		local byte = self.data:byte(floor(pos / 8) + 1)
		value = value * power[taken] + floor(byte / power[free - taken]) % power[taken]
		pos, count = pos + taken, count - taken
	end
	return value
end

function Reader:bytes(count)
	local start = self:skip(count * 8)
	if start % 8 == 0 then
		local first = floor(start / 8) + 1
		return self.data:sub(first, first + count - 1)
	end
	local bytes = {}
	self.pos = start
	for i = 1, count do
		bytes[i] = string.char(self:bits(8))
	end
	return table.concat(bytes)
end

-- peek returns the bytes that begin offset bytes ahead, or nil past the end.
function Reader:peek(offset, count)
	if (offset + count) * 8 <= self:left() then
		local pos = self:skip(offset * 8)
		local bytes = self:bytes(count)
		self.pos = pos
		return bytes
	end
end

function Reader:word(bits, little)
	if bits % 8 ~= 0 then
		return self:bits(bits)
	end
	local value = 0
	for shift = 0, bits - 8, 8 do
		value = value + self:bits(8) * power[little and shift or bits - 8 - shift]
	end
	return value
end

function Reader:fixed(bits, little, signed)
	local high_bits = bits > 32 and bits - 32 or bits
	local low = bits > 32 and little and self:word(32, true)
	local high = self:word(high_bits, little)
	if signed and high >= power[high_bits - 1] then
		high = high - power[high_bits]
	end
	if bits <= 32 then
		return high
	end
	return (signed and Int64 or UInt64)(low or self:word(32), high)
end

function Reader:leb(bits)
	local value = UInt64(0)
	for shift = 0, bits - 1, 7 do
		local byte = self:bits(8)
		if byte % 128 >= power[math.min(bits - shift, 7)] then
			break
		end
		value = value:bor(UInt64(byte % 128):lshift(shift))
		if byte < 128 then
			return bits > 32 and value or value:lower()
		end
	end
	fail("the number does not fit in %d bits", bits)
end

function Reader:compact(bits)
	for rest = bits, 16, -8 do
		if self:bits(1) == 0 then
			return self:fixed(rest, true)
		end
	end
	return self:bits(self:bits(1) == 1 and 4 or 8)
end

function Reader:integer(t)
	if t.coding then
		return self[t.coding](self, t.bits)
	end
	return self:fixed(t.bits, t.little, t.signed)
end

-- slice returns the range that holds some bits.
local function slice(range, start, stop)
	local first = floor(start / 8)
	if stop > start then
		return range:range(first, floor((stop + 7) / 8) - first)
	end
	return range:range(math.min(first, range:len() - 1), 0)
end

-- new_source gives bytes that are not in the frame a tab of their own.
local function new_source(bytes, title)
	return ByteArray.new(bytes, true):tvb(title):range()
end

local crc_table = {}
for byte = 0, 255 do
	local crc = byte
	for _ = 1, 8 do
		crc = bit.bxor(bit.rshift(crc, 1), crc % 2 == 1 and 0xedb88320 or 0)
	end
	crc_table[byte] = crc
end

local function crc32(bytes)
	local crc = bit.bnot(0)
	for i = 1, #bytes do
		crc = bit.bxor(crc_table[bit.bxor(crc, bytes:byte(i)) % 256], bit.rshift(crc, 8))
	end
	return bit.bnot(crc) % power[32]
end

local function inflate(packed, limit)
	local source = new_source(packed, "Compressed")
	local known, uncompress = pcall(function()
		return source.uncompress_zlib -- Its name from Wireshark 4.4 on.
	end)
	local plain = (known and uncompress or source.uncompress)(source, "Inflated")
	if not plain or plain:len() == 0 then
		return packed:sub(-4) == "\0\0\0\1" and source:range(0, 0) or fail("the zlib stream is damaged")
	end
	return plain:len() <= limit and plain or fail("it inflates to more than %d bytes", limit)
end

-- attempt is pcall for the failures of fail. It returns the result, or nil and the problem.
local function attempt(read, ...)
	local ok, result = pcall(read, ...)
	if ok then
		return result
	elseif type(result) ~= "table" then
		error(result, 0)
	end
	return nil, result.problem
end
