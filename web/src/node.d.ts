// The part of Node.js that the unit tests use. Its full types would let a page call what no browser has.

declare module "node:test" {
	export function test(name: string, run: () => void | Promise<void>): void;
	export function beforeEach(run: () => void): void;
}

declare module "node:assert/strict" {
	const assert: {
		ok(value: unknown, message?: string): void;
		equal<T>(actual: T, expected: T, message?: string): void;
		deepEqual<T>(actual: T, expected: T, message?: string): void;
		match(actual: string, expected: RegExp, message?: string): void;
	};
	export default assert;
}
