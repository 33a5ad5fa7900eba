namespace Retrowire.Wire;

using System;
using System.Runtime.CompilerServices;

internal static class Arrays
{
    /// <summary>Returns an array in which each item is made anew.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static T[] Of<T>(int count, Func<T> make)
    {
        var items = new T[count];
        for (int i = 0; i < items.Length; i++)
        {
            items[i] = make();
        }
        return items;
    }
}
