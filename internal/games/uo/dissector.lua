-- Ultima Online: the seed, the relay to the game server, and its compression.

local seed_id, account_login_id, game_login_id, system_info_id = 0xef, 0x80, 0x91, 0xa4
local bare_seed_size, seed_packet_size = 4, 21
local login_ids = { [62] = account_login_id, [65] = game_login_id } -- By their sizes.
local oldest_version = "2.0.4" -- For a client that sends a bare seed and tells no more.

-- relayed holds, by key, the login connections that were sent on to a game server.
local relayed

function game.init()
	relayed = {}
end

function game.observe(link, name, values)
	local connection = link.connection
	if name == "LoginServerSeed" then
		set_version(link, ("%.0f.%.0f.%.0f.%.0f"):format(values.major, values.minor, values.revision, values.patch))
	elseif name == "ClientVersion" and version_key(values.version) then
		set_version(link, values.version)
	elseif name == "ClientInfo" and values.client_flags >= 0x7fffffff and connection.version == "6.0.1.7" then
		set_version(link, "6.0.1.6") -- ClassicUO takes up the grid in containers one version late.
	elseif name == "AccountLogin" then
		connection.compressed = false
		set_version(link, connection.version or connection.seed_size and oldest_version)
	elseif name == "PlayServerAck" then
		relayed[values.key] = connection
		follow(values.port)
	elseif name == "GameLogin" then
		connection.compressed = true
		set_version(link, connection.version or (relayed[values.key] or {}).version)
	end
end

function game.opens(tvb)
	return tvb:len() >= seed_packet_size and tvb:raw(0, 1):byte() == seed_id and tvb:raw(5, 3) .. tvb:raw(9, 3) .. tvb:raw(13, 3) == ("\0"):rep(9)
end

-- seed_size looks at a client's first bytes. It gives nil for a capture that begins later.
local function seed_size(range)
	if relayed[range:range(0, bare_seed_size):uint()] then
		return bare_seed_size
	elseif range:len() > 5 and range:raw():byte() == seed_id and range:raw():byte(6) ~= 0 then
		return bare_seed_size -- No version is so high, so this is an address that ends in 239, and a login.
	elseif range:raw():byte() == seed_id then
		return seed_packet_size
	elseif range:len() == bare_seed_size or login_ids[range:len() - bare_seed_size] or range:raw():byte(5) == system_info_id then
		return bare_seed_size
	end
end

-- pass_seed shows the seed if the range begins with it, and returns what is left.
local function pass_seed(link, range)
	local connection, frame = link.connection, link.pinfo.number
	if frame > (connection.first_frame or frame) then
		return range
	end
	local size = range:len() < bare_seed_size and bare_seed_size or seed_size(range)
	if size and range:len() < size and await(link, range, 0) then
		return nil
	end
	connection.first_frame, connection.seed_size = frame, size
	if not size or range:len() < size then
		return range
	elseif size == seed_packet_size then
		show(link, range:range(0, size))
	else
		link.tree:add(range:range(0, size), "Seed")
		summarize(link, "Seed")
	end
	return range:len() > size and range:range(size) or nil
end

local function from_client(link, range)
	local connection = link.connection
	range = pass_seed(link, range)
	if not range then
		return
	end
	local login_id = connection.seed_size and connection.compressed == nil and login_ids[range:len()]
	if login_id and range:raw():byte() ~= login_id then
		connection.encrypted, connection.compressed = true, login_id == game_login_id
	end
	if connection.encrypted then
		return show_unread(link, range, "encrypted; retrowire decode can read it")
	end
	show_all(link, range)
end

-- expand undoes the Huffman code. It returns the packets that are whole, and how
-- many of the bytes they took.
local function expand(bytes)
	local plain, whole, used, code = {}, 0, 0, 1
	for i = 1, #bytes do
		local byte = bytes:byte(i)
		for shift = 7, 0, -1 do
			code = code * 2 + floor(byte / power[shift]) % 2
			if code == huffman_end then
				whole, used, code = #plain, i, 1
				break
			elseif huffman[code] then
				plain[#plain + 1], code = string.char(huffman[code]), 1
			end
		end
	end
	return table.concat(plain, "", 1, whole), used
end

local function frames_exactly(link, bytes)
	local offset = 0
	while offset < #bytes do
		local size = frame_size(link, bytes, offset)
		if not size or size <= 0 then
			return false
		end
		offset = offset + size
	end
	return offset == #bytes
end

local function from_server(link, range)
	local connection = link.connection
	if connection.compressed == nil then
		connection.compressed = not frames_exactly(link, range:raw())
	end
	if not connection.compressed then
		return show_all(link, range)
	elseif connection.encrypted then
		return show_unread(link, range, "encrypted; retrowire decode can read it")
	end
	local plain, used = expand(range:raw())
	if plain ~= "" then
		show_all(link, new_source(plain, "Decompressed"), true)
	end
	if used < range:len() and not await(link, range, used) then
		show_unread(link, range:range(used), "the start of a compressed packet")
	end
end

function game.unwrap(link, range)
	return (link.from == "client" and from_client or from_server)(link, range)
end

function game.externs.HousePlane(d)
	d:skip(16)
	local low = d:bits(8)
	d:skip(4)
	d:skip((d:bits(4) * 256 + low) * 8)
end
