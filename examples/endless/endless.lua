-- Endless Online's cipher and numbers, as cipher.go, stream.go and number.go have them.

local function number(bytes)
	local value = 0
	for i = #bytes, 1, -1 do
		value = bytes:byte(i) == 0xfe and 0 or value * 253 + bytes:byte(i) - 1
	end
	return value
end

for name, digits in pairs({ Char = 1, Short = 2, Three = 3 }) do
	layer.externs[name] = {
		type = ftypes.UINT32,
		read = function(take)
			return math.max(number(take(digits)), 0)
		end,
	}
end

local function decipher(packet, multiple)
	local plain, run = {}, ""
	for i = 0, #packet - 1 do
		local byte = packet:byte(math.min(2 * i, 2 * (#packet - i) - 1) + 1)
		byte = byte % 128 == 0 and byte or (byte + 128) % 256
		if multiple and multiple > 0 and byte % multiple == 0 then
			run = string.char(byte) .. run
		else
			plain[#plain + 1], run = run .. string.char(byte), ""
		end
	end
	return table.concat(plain) .. run
end

local init, ping, pong, account_reply = "\255\255", "\8\1", "\240\1", "\3\2"

local function follow_server(state, id, body)
	if id == init and body:byte() == 2 and #body >= 5 then
		state.start, state.server, state.client = body:byte(2) * 7 + body:byte(3) - 13, body:byte(4), body:byte(5)
		state.next_start = state.start
	elseif id == ping then
		state.next_start = number(body:sub(1, 2)) - number(body:sub(3, 3))
	elseif id == account_reply and number(body:sub(1, 2)) > 9 then
		state.start = number(body:sub(3, 3))
	end
end

local function without_sequence(state, id, body)
	local count = state.count or 0
	state.count, state.start = count + 1, id == pong and state.next_start or state.start or 0
	return id == init and body or body:sub(state.start + count % 10 < 253 and 2 or 3)
end

function layer.size(_, _, bytes)
	return #bytes >= 2 and 2 + number(bytes:sub(1, 2)) or nil
end

function layer.unwrap(state, from, frame)
	local packet = frame:sub(3, 4) == init and frame:sub(3) or decipher(frame:sub(3), state[from])
	local id, body = packet:sub(1, 2), packet:sub(3)
	if from == "server" then
		follow_server(state, id, body)
	else
		body = without_sequence(state, id, body)
	end
	return Struct.pack("<I2", #id + #body) .. id .. body
end
