#include "tests/fuzz/harness.h"

void fuzz_one(char *text, size_t size)
{
    fuzz_read_rows("csv", "struct<a:string,b:int,c:timestamp,d:string>", text, size);
}
