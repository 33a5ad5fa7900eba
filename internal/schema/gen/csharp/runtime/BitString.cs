namespace Retrowire.Wire;

using System;

/// <summary>A run of bits that need not fill whole bytes.</summary>
/// <param name="Data">The bits, from the top bit of the first byte on.</param>
/// <param name="Length">How many there are.</param>
public readonly record struct BitString(ReadOnlyMemory<byte> Data, int Length);
