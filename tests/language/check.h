// Every CHECK holds, so the optimiser must leave no store to `failed`. One that is left shows its line.
#define CHECK(...) do { if (!(__VA_ARGS__)) *failed = __LINE__; } while (0)
