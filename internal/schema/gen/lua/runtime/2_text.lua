-- Text, which Wireshark takes as UTF-8. Its own conversions need whole bytes of
-- a frame, and text may start at any bit.

local function utf8_of(code)
	if code < 0x80 then
		return string.char(code)
	end
	local tail, room = "", 0x40
	repeat
		tail, code, room = string.char(0x80 + code % 0x40) .. tail, floor(code / 0x40), floor(room / 2)
	until code < room
	return string.char(0x100 - 2 * room + code) .. tail
end

local function from_utf16(units)
	local parts, i = {}, 1
	while units[i] do
		local code, low = units[i], units[i + 1] or 0
		if code >= 0xd800 and code < 0xdc00 and low >= 0xdc00 and low < 0xe000 then
			code, i = 0x10000 + (code - 0xd800) * 0x400 + low - 0xdc00, i + 1
		elseif code >= 0xd800 and code < 0xe000 then
			code = 0xfffd
		end
		parts[#parts + 1], i = utf8_of(code), i + 1
	end
	return table.concat(parts)
end

local function utf16(first_weight, second_weight)
	return function(bytes)
		local units = {}
		for i = 1, #bytes - 1, 2 do
			units[#units + 1] = bytes:byte(i) * first_weight + bytes:byte(i + 1) * second_weight
		end
		return from_utf16(units)
	end
end

local function modified_utf8(bytes)
	local units = {}
	for character in bytes:gmatch(".[\128-\191]*") do
		local unit = character:byte() % (#character > 1 and power[math.max(7 - #character, 0)] or 0x100)
		for i = 2, math.min(#character, 3) do
			unit = unit * 0x40 + character:byte(i) % 0x40
		end
		units[#units + 1] = unit
	end
	return from_utf16(units)
end

local to_utf8 = {
	utf8 = tostring,
	latin1 = function(bytes)
		return (bytes:gsub("[\128-\255]", function(byte)
			return utf8_of(byte:byte())
		end))
	end,
	utf16le = utf16(1, 0x100),
	utf16be = utf16(0x100, 1),
	mutf8 = modified_utf8,
}
