-- Connections, and the dissector that Wireshark calls.

local connections, followed = {}, {}
local chosen_version, chosen_state
local port_table = DissectorTable.get(transport .. ".port")

-- await asks TCP to come back with the bytes from offset on, and more.
local function await(link, range, offset, missing)
	local pinfo = link.pinfo
	if pinfo.can_desegment > 0 then
		pinfo.desegment_offset, pinfo.desegment_len = range:offset() + offset, missing or DESEGMENT_ONE_MORE_SEGMENT
		return true
	end
end

local function show_wrapped(link, range, state)
	if not state or state == "unreadable" or not link.phase[link.from].compresses then
		return show(link, range)
	end
	local plain, problem = attempt(decompress, range)
	if plain then
		return show(link, plain)
	end
	link.tree:add(range, "A compressed message"):add_proto_expert_info(experts.malformed, problem)
	summarize(link, "[malformed]")
end

-- show_all cuts bytes into messages. Whole says that no more will come.
local function show_all(link, range, whole)
	local bytes, offset = range:raw(), 0
	while offset < #bytes do
		local state = link.phase and state_at(link, bytes, offset)
		local size, left = frame_size(link, bytes, offset, state), #bytes - offset
		if (not size or size > left) and not whole and await(link, range, offset, size and size - left) then
			return
		end
		size = size and size > 0 and math.min(size, left) or left
		show_wrapped(link, range:range(offset, size), state)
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

-- in_phase runs unwrap in the phase that the connection had when these bytes first came. Wireshark
-- comes back to frames in any order, and may call for several parts of one.
local function in_phase(link, tvb, unwrap)
	local connection, part = link.connection, ("%d %d %d"):format(link.pinfo.number, tvb:offset(), tvb:len())
	connection.phases = connection.phases or { latest = first_phase(link.layout, chosen_state, proto.prefs.compressed) }
	local phases, first_pass = connection.phases, not link.pinfo.visited
	link.phase = not first_pass and phases[part] or phases.latest
	phases[part] = link.phase
	unwrap(link, tvb:range())
	if first_pass then
		phases.latest = link.phase
	end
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
	if layout.states then
		in_phase(link, tvb, unwrap)
	else
		unwrap(link, tvb:range())
	end
	last_summarized = link.summarized and pinfo.number
	pinfo.cols.info:fence()
	return tvb:len()
end

local function register_preferences(layout)
	local version_help = "Selects the layouts, such as 7.0.95.0; empty for the newest or the reported one"
	proto.prefs.client_version = Pref.string("Client version", "", version_help)
	if layout.states then
		local choices = { { 1, "start", 0 } }
		for i, state in ipairs(layout.states) do
			choices[i + 1] = { i + 1, state, i }
		end
		proto.prefs.state = Pref.enum("State", 0, "The state in which a capture finds its connections", choices, false)
		proto.prefs.compressed = Pref.bool("Compressed", false, "Whether compression has begun before the capture")
	end
end

local function register(layout)
	register_preferences(layout)
	declare_layout(layout)
	register_fields()

	function proto.init()
		for port, former in pairs(followed) do
			port_table:remove(port, proto)
			if former then
				port_table:add(port, former)
			end
		end
		connections, followed, last_summarized = {}, {}, nil
		chosen_version = version_key(proto.prefs.client_version)
		chosen_state = layout.states and layout.states[proto.prefs.state]
		if game.init then
			game.init()
		end
	end

	function proto.dissector(tvb, pinfo, tree)
		return tvb:len() > 0 and dissect(layout, tvb, pinfo, tree, pinfo.match_uint) or 0
	end

	for _, range in ipairs(layout.ports) do
		for port = range[1], range[2] do
			port_table:add(port, proto)
		end
	end
	for _, port in ipairs(game.ports or {}) do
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
