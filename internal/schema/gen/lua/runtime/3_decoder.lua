-- Decoding: a message's bytes become a tree of nodes, by way of the ops of its layout.
-- An op is a table with a kind, whose items are the ops within it. A record is a struct or
-- a message while it is being read.

-- game is what a built-in game adds to its schema.
local game = { externs = {}, extern_types = {} }

local Decoder = setmetatable({}, Reader)
Decoder.__index = Decoder

-- A statement adds nodes to a record. A value op returns what one node holds: for a struct
-- a table by name, and for a list one by index.
local statements, value_ops = {}, {}

local function new_decoder(range, layout, link, root)
	local d = setmetatable(new_reader(range), Decoder)
	d.layout, d.link, d.root, d.depth = layout, link, root, 0
	return d
end

local function new_record(node)
	return { node = node, values = {}, lengths = {} }
end

-- version_key makes versions such as 7.0.9.0 and 4.0.11c comparable as text.
local function version_key(version)
	local parts = {}
	for digits, letter in version:lower():gmatch("(%d+)(%a?)") do
		parts[#parts + 1] = ("%010.0f"):format(tonumber(digits))
		parts[#parts + 1] = letter ~= "" and ("%010d"):format(letter:byte() - 96) or nil
	end
	return parts[1] and (table.concat(parts) .. ("0"):rep(40)):sub(1, 40)
end

-- at_least takes a client whose version is not known for the newest.
local function at_least(link, since)
	return not link.version or link.version >= version_key(since)
end

function Decoder:since(version)
	return at_least(self.link, version)
end

-- type_of returns the op that says what a field or a list's item is, past those that say
-- whether and where it is.
local function type_of(op)
	op = op[1]
	while op[1] and op.kind ~= "list" do
		op = op[1]
	end
	return op
end

function Decoder:open(parent, decl, group)
	-- With every usual key from the start, the table never has to grow.
	local node = {
		decl = decl, type = type_of(decl), group = group, range = self.range, start = self.pos, stop = nil, value = nil,
	}
	parent[#parent + 1], self.field = node, decl.name or self.field
	return node
end

-- value reads into a node what the one op within another says.
function Decoder:value(outer, record, node)
	local op = outer[1]
	node.value = value_ops[op.kind](self, op, record, node)
	return node.value
end

-- named reads an op that has a name into a new node of the record.
function Decoder:named(op, record)
	local node = self:open(record.node, op, record.group)
	node.secret = op.secret and op.secret(record.values, self)
	self:value(op, record, node)
	node.stop = self.pos
	return node
end

function Decoder:run(ops, record)
	for i = 1, #ops do
		statements[ops[i].kind](self, ops[i], record)
	end
end

-- within calls a method on the next bytes alone, and passes over what it leaves of them.
function Decoder:within(bytes, method, ...)
	local outer, stop = self.stop, self.pos + bytes * 8
	self.stop = math.min(stop, outer)
	local result = method(self, ...)
	self.stop = outer
	self:skip(stop - self.pos)
	return result
end

-- enter reads a group's header, which goes on with the member that it selects.
function Decoder:enter(group, record)
	record.group = group
	self:run(group.body, record)
end

-- message reads a message of a group into node. Given is its tag, if that is not in the header.
function Decoder:message(node, group, given)
	local record = new_record(node)
	record.given = given
	self:enter(self.layout.groups[group], record)
	return record.values
end

-- decode reads one whole message, in the first state unless another is given. After a failure
-- the node has a problem, and the fields read up to there.
local function decode(layout, link, range, state)
	local root = { range = range, start = 0, stop = range:len() * 8 }
	local d = new_decoder(range, layout, link, root)
	local value, problem = attempt(d.message, d, root, state or layout.root)
	root.value, root.problem = value, problem and ("%s: %s"):format(d.field or "message", problem)
	return root
end
