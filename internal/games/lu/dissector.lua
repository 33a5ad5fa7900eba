-- LEGO Universe: its messages travel in RakNet's frames, which may be sent again
-- and may hold one part of a message.

local longest_bare_message = 2
local max_amf3_depth = 64

game.ports = { 3000 }

-- A connection on any other port is known by the password that asks for it.
function game.opens(tvb)
	return tvb:len() < 32 and tvb:raw():find("\0043.25 ND1", 1, true) ~= nil
end

function game.observe(link, name, values)
	local connection = link.connection
	if name == "OpenConnectionRequest" then
		connection.client, connection.server, connection.challenged, connection.encrypted = nil, nil, nil, nil
	elseif name == "SecuredConnectionResponse" then
		connection.challenged = true
	elseif name == "ConnectionRequestAccepted" then
		connection.encrypted = connection.challenged
	elseif name == "LoginResponse" then
		follow(values.world_port)
	elseif name == "TransferToWorld" then
		follow(values.port)
	end
end

-- receive takes a frame in the order of the capture. It returns nil for a whole
-- message, and otherwise a note, or the message that the frame completes.
local function receive(side, frame)
	if side.seen[frame.number] then
		return { note = "[sent again]" }
	end
	side.seen[frame.number] = true
	local split = frame.split
	if not split then
		return nil
	end
	local parts = side.parts[split.id] or { have = 0 }
	if split.part < split.parts and not parts[split.part + 1] then
		parts[split.part + 1], parts.have = frame.payload, parts.have + 1
	end
	if parts.have ~= split.parts or #parts ~= split.parts then
		side.parts[split.id] = parts
		return { note = ("[part %.0f of %.0f]"):format(split.part + 1, split.parts) }
	end
	side.parts[split.id] = nil
	return { joined = table.concat(parts) }
end

local function child(node, name)
	for _, candidate in ipairs(node) do
		if candidate.decl.name == name then
			return candidate
		end
	end
end

-- outcomes holds, by frame of the capture, what the first pass found out.
local outcomes

function game.init()
	outcomes = {}
end

local function show_frame(link, node, outcome)
	local payload = child(node, "payload")
	if outcome and outcome.note then
		summarize(link, outcome.note)
	elseif outcome and outcome.joined ~= "" then
		show(link, new_source(outcome.joined, "Joined parts"))
	elseif payload.value ~= "" then
		show(link, slice(node.range, payload.start, payload.stop))
	end
end

function game.unwrap(link, range)
	if range:len() <= longest_bare_message then
		return show(link, range)
	end
	local connection, first_pass = link.connection, not link.pinfo.visited
	local outcome = outcomes[link.pinfo.number] or { encrypted = connection.encrypted }
	outcomes[link.pinfo.number] = outcome
	if outcome.encrypted then
		return show_unread(link, range, "encrypted; retrowire proxy can show it")
	end
	local datagram = decode(carrier, link, range)
	add_message(link.tree, datagram)
	connection[link.from] = connection[link.from] or { seen = {}, parts = {} }
	for i, node in ipairs(child(datagram, "frames") or {}) do
		if node.value then
			if first_pass then
				outcome[i] = receive(connection[link.from], node.value)
			end
			show_frame(link, node, outcome[i])
		end
	end
	if not link.summarized then
		summarize(link, datagram.problem and "[malformed]" or "[acknowledgement]")
	end
end

local function u29(d)
	local value = 0
	for _ = 1, 3 do
		local byte = d:bits(8)
		value = value * 0x80 + byte % 0x80
		if byte < 0x80 then
			return value
		end
	end
	return value * 0x100 + d:bits(8)
end

-- skip_string says whether the string is not empty. An even head refers to an earlier one.
local function skip_string(d)
	local head = u29(d)
	d:skip(head % 2 * floor(head / 2) * 8)
	return head ~= 1
end

local function skip_amf3(d, depth)
	local marker = d:bits(8)
	if marker == 4 then
		u29(d)
	elseif marker == 5 then
		d:skip(64)
	elseif marker == 6 then
		skip_string(d)
	elseif marker == 9 and depth < max_amf3_depth then
		local dense = floor(u29(d) / 2)
		while skip_string(d) do
			skip_amf3(d, depth + 1)
		end
		for _ = 1, dense do
			skip_amf3(d, depth + 1)
		end
	elseif marker > 3 then
		fail("AMF3 marker %d cannot be read here", marker)
	end
end

function game.externs.AMF3(d)
	skip_amf3(d, 0)
end
