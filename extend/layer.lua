-- This joins the layer above to the dissector.

for name, extern in pairs(layer.externs) do
	game.extern_types[name] = extern.type
	game.externs[name] = function(d)
		return extern.read(function(count)
			return d:bytes(count)
		end)
	end
end

-- cut unwraps the whole frames in some bytes. Its list also has the size of a last one that is not whole.
local function cut(link, bytes)
	local frames, state = {}, link.connection.layer_state
	while bytes ~= "" do
		local size = layer.size(state, link.from, bytes)
		if not size or size < 1 or size > #bytes then
			frames.awaited = size
			break
		end
		frames[#frames + 1] = { size = size, plain = layer.unwrap(state, link.from, bytes:sub(1, size)) }
		bytes = bytes:sub(size + 1)
	end
	return frames
end

-- Wireshark comes back to packets in any order, and a cipher cannot. So the first result is kept.
local function frames_of(link, range)
	local connection, bytes = link.connection, range:raw()
	connection.layer_state, connection.frames = connection.layer_state or {}, connection.frames or {}
	local key = link.pinfo.number .. " " .. bytes
	if not link.pinfo.visited or not connection.frames[key] then
		connection.frames[key] = cut(link, bytes)
	end
	return connection.frames[key]
end

local function unwrap(link, range)
	local frames, offset = frames_of(link, range), 0
	for _, frame in ipairs(frames) do
		show(link, new_source(frame.plain, "Plain"))
		offset = offset + frame.size
	end
	local left, size = range:len() - offset, frames.awaited
	if left > 0 and (size and size < 1 or not await(link, range, offset, size and size - left)) then
		show_unread(link, range:range(offset), "no whole frame")
	end
end

game.unwrap = layer.unwrap and unwrap
