-- Connections and framing. A link is one direction of a connection, in one frame.

local connections, followed = {}, {}
local chosen_version
local port_table = DissectorTable.get(transport .. ".port")

local function length_at(reader, field)
	if reader:peek(field.at, field.width) then
		reader:skip(field.at * 8)
		local rest = (as_number(reader:fixed(field.width * 8, field.little)) - field.offset) / field.scale
		return rest >= 0 and rest % 1 == 0 and field.at + field.width + floor(math.min(rest, power[30])) or -1
	end
end

-- frame_size returns the size of the message that begins at an offset into some
-- bytes: nil if they are too few to tell, and -1 if nothing can tell.
local function frame_size(link, bytes, offset)
	local framing = link.layout.framing
	local reader = setmetatable({ data = bytes, pos = offset * 8, stop = #bytes * 8 }, Reader)
	if framing.length then
		return length_at(reader, framing.length)
	elseif not framing.sizes then
		return #bytes - offset
	elseif not reader:peek(framing.tag_at, floor(framing.tag.bits / 8)) then
		return nil
	end
	reader:skip(framing.tag_at * 8)
	local sizes = framing.sizes[link.from][as_number(reader:integer(framing.tag))]
	reader.pos = offset * 8
	for _, size in ipairs(sizes or {}) do
		if not size.since or at_least(link, size.since) then
			return size.bytes or length_at(reader, size)
		end
	end
	return -1
end

-- await asks TCP to come back with the bytes from offset on, and more.
local function await(link, range, offset, missing)
	local pinfo = link.pinfo
	if pinfo.can_desegment > 0 then
		pinfo.desegment_offset, pinfo.desegment_len = range:offset() + offset, missing or DESEGMENT_ONE_MORE_SEGMENT
		return true
	end
end

-- show_all cuts plain bytes into messages. Whole says that no more will come.
local function show_all(link, range, whole)
	local bytes, offset = range:raw(), 0
	while offset < #bytes do
		local size, left = frame_size(link, bytes, offset), #bytes - offset
		if (not size or size > left) and not whole and await(link, range, offset, size and size - left) then
			return
		end
		size = size and size > 0 and math.min(size, left) or left
		show(link, range:range(offset, size))
		offset = offset + size
	end
end

local function set_version(link, version)
	link.connection.version, link.connection.version_key = version, version and version_key(version)
	link.version = chosen_version or link.connection.version_key
end

-- follow dissects a port to which a server has sent its client, for this capture.
-- If Wireshark had given the port to another protocol, that one gets it back afterwards.
local function follow(port)
	if port ~= 0 and followed[port] == nil then
		followed[port] = port_table:get_dissector(port) or false
		port_table:add(port, proto)
	end
end

local last_summarized

-- find_connection goes by addresses, since tcp.stream is not there on a first pass
-- that builds no tree.
local function find_connection(pinfo, to_server)
	local source, target = tostring(pinfo.src) .. " " .. pinfo.src_port, tostring(pinfo.dst) .. " " .. pinfo.dst_port
	local key = source < target and source .. " " .. target or target .. " " .. source
	connections[key] = connections[key] or { server_address = to_server and target or source, session = {} }
	return connections[key], connections[key].server_address == target and "client" or "server"
end

local function dissect(layout, tvb, pinfo, tree, server_port)
	local connection, from = find_connection(pinfo, pinfo.dst_port == server_port)
	local link = { layout = layout, connection = connection, from = from, pinfo = pinfo, tree = tree:add(proto, tvb()) }
	link.tree:append_text(", from the " .. link.from)
	link.version = chosen_version or connection.version_key

	pinfo.cols.protocol = protocol_name:upper()
	link.summarized = last_summarized == pinfo.number and pinfo.can_desegment > 0
	if not link.summarized then
		pinfo.cols.info = ""
	end
	local unwrap = game.unwrap or show_all
	unwrap(link, tvb:range())
	last_summarized = link.summarized and pinfo.number
	pinfo.cols.info:fence()
	return tvb:len()
end

local function register(layout)
	proto.prefs.client_version = Pref.string("Client version", "", "Selects the layouts, such as 7.0.95.0; empty for the newest or the reported one")
	declare_layout(layout)
	register_fields(proto)

	function proto.init()
		for port, former in pairs(followed) do
			port_table:remove(port, proto)
			if former then
				port_table:add(port, former)
			end
		end
		connections, followed, last_summarized = {}, {}, nil
		chosen_version = version_key(proto.prefs.client_version)
		if game.init then
			game.init()
		end
	end

	function proto.dissector(tvb, pinfo, tree)
		return tvb:len() > 0 and dissect(layout, tvb, pinfo, tree, pinfo.match_uint) or 0
	end

	for _, port in ipairs({ layout.port, table.unpack(game.ports or {}) }) do
		port_table:add(port, proto)
	end
	if game.opens then
		proto:register_heuristic(transport, function(tvb, pinfo, tree)
			if not game.opens(tvb) then
				return false
			end
			pinfo.conversation = proto
			return dissect(layout, tvb, pinfo, tree, pinfo.dst_port) > 0
		end)
	end
end
