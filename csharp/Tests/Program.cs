using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using Fireteam;

// With no argument, runs each public method of the test classes. `outpost` and `crowd` print what the C and Rust programs of those
// names do.
static class Program
{
    static void Main(string[] args)
    {
        if (args.Length > 0)
        {
            Console.WriteLine(args[0] == "outpost" ? Outpost.Run() : Crowd.Run());
            return;
        }
        int count = 0;
        foreach (Type tests in new[] { typeof(AiTests), typeof(NavigationTests), typeof(OtherTests) })
        {
            foreach (MethodInfo test in tests.GetMethods(BindingFlags.Public | BindingFlags.Static))
            {
                test.Invoke(null, null);
                count++;
            }
        }
        Console.WriteLine($"{count} tests passed");
    }

    public static void Expect(bool claim, [CallerMemberName] string test = "", [CallerLineNumber] int line = 0)
    {
        if (!claim) throw new Exception($"Line {line} of {test} is not so.");
    }

    public static T Throws<T>(Action call, [CallerMemberName] string test = "", [CallerLineNumber] int line = 0) where T : Exception
    {
        try
        {
            call();
        }
        catch (T exception)
        {
            return exception;
        }
        throw new Exception($"Line {line} of {test} did not throw.");
    }
}
