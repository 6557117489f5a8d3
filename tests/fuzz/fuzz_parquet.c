/* A Parquet file. DuckDB is not instrumented, so this explores what flintop makes of its answers. */
#include "tests/fuzz/harness.h"
#include "tests/fuzz/rows.h"

void fuzz_one(char *text, size_t size)
{
    fuzz_read_rows("parquet",
                   "struct<id:int,name:string,at:timestamp,wide:decimal(30,4),tags:array<string>,"
                   "attrs:map<string,int>,req:struct<method:string,peer:struct<port:int>>>",
                   text, size);
}
