-- Framing and states. A link is one direction of a connection, in one frame. A phase has, for
-- each side, its state and whether it compresses. No phase is ever changed, so a frame can keep its own.

local max_frame = 16 * power[20]

local function length_at(reader, field)
	reader:skip(field.at * 8)
	local value = field.varint and reader:leb(field.width * 8) or reader:fixed(field.width * 8, field.little)
	local rest = (as_number(value) - field.offset) / field.scale
	return rest >= 0 and rest % 1 == 0 and floor(math.min(rest, power[30])) + floor(reader.pos / 8) or -1
end

local function size_in(reader, framing, link)
	if framing.length then
		return length_at(reader, framing.length)
	end
	reader:skip(framing.tag_at * 8)
	local sizes = framing.sizes[link.from][as_number(reader:integer(framing.tag))]
	reader.pos = 0
	for _, size in ipairs(sizes or {}) do
		if not size.since or at_least(link, size.since) then
			return size.bytes or length_at(reader, size)
		end
	end
	return -1
end

-- frame_size returns the size of the message that begins at an offset into some bytes: nil if
-- they are too few to tell, and -1 if nothing can tell. The state is the first, unless one is given.
local function frame_size(link, bytes, offset, state)
	local framing = link.layout.framings[state or link.layout.root]
	if not framing then
		return #bytes - offset
	end
	local header = bytes:sub(offset + 1, offset + framing.header)
	for _, magic in ipairs(framing.magic) do
		local found = header:sub(magic.at + 1, magic.at + #magic.bytes)
		if found ~= magic.bytes:sub(1, #found) then
			return -1
		end
	end
	local reader = setmetatable({ data = header, pos = 0, stop = #header * 8 }, Reader)
	return attempt(size_in, reader, framing, link) or #header == framing.header and -1 or nil
end

-- first_phase starts both sides in a state, or else as the schema says.
local function first_phase(layout, state, compresses)
	local prelude = layout.prelude or {}
	return {
		client = { state = state or prelude.client or layout.root, compresses = compresses },
		server = { state = state or prelude.server or layout.root, compresses = compresses },
	}
end

local function in_prelude(link)
	return link.layout.prelude and link.layout.prelude[link.from] == link.phase[link.from].state
end

-- state_at returns the state in which the message at an offset is read. A prelude may be left out.
local function state_at(link, bytes, offset)
	local state = link.phase[link.from].state
	return in_prelude(link) and frame_size(link, bytes, offset, state) == -1 and link.layout.root or state
end

local function change(link, side, state, compresses)
	local phase = { client = link.phase.client, server = link.phase.server }
	phase[side] = { state = state, compresses = compresses }
	link.phase = phase
end

-- move_on changes the phase as a decoded message asks.
local function move_on(link, root)
	if in_prelude(link) then
		change(link, link.from, link.layout.root, link.phase[link.from].compresses)
	end
	local sound = root.value and root.message and not root.wrong_checksum
	for _, transition in ipairs(sound and root.message.transitions or {}) do
		local d = setmetatable({ link = link }, Decoder)
		for _, side in ipairs((not transition.when or transition.when(root.value, d)) and transition or {}) do
			if transition.state then
				change(link, side, transition.state, link.phase[side].compresses)
			else
				local threshold = as_number(transition.threshold(root.value, d))
				change(link, side, link.phase[side].state, threshold >= 0 and threshold < power[31])
			end
		end
	end
end

local function varint(value)
	return value < 128 and string.char(value) or string.char(value % 128 + 128) .. varint(floor(value / 128))
end

-- decompress returns a frame as it would be without compression.
local function decompress(range)
	local reader = new_reader(range)
	reader:leb(32)
	local size = reader:leb(32)
	local body = reader:bytes(floor(reader:left() / 8))
	if size > 0 then
		local plain = inflate(body, math.min(size, max_frame))
		body = plain:len() == size and plain:raw() or fail("it has %d of its %.0f bytes", plain:len(), size)
	end
	return new_source(varint(#body) .. body, "Plain")
end
