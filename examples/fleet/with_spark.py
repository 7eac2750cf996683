"""Converts a folder of traces on a cluster, and asks Spark. Usage: with_spark.py TRACES LAKE"""
import subprocess
import sys
from pathlib import Path

from pyspark.sql import SparkSession  # type: ignore[import]

traces, lake = (Path(name).resolve() for name in sys.argv[1:])


def convert(trace: Path) -> None:
    """A task that Spark runs again replaces its own files, so no run counts twice."""
    subprocess.run(["rtl", "convert", "-f", "parquet", "-o", lake, "--json", trace],
                   stdout=subprocess.DEVNULL)


spark = SparkSession.builder.appName("rtl").getOrCreate()
spark.sparkContext.parallelize(list(filter(Path.is_file, traces.rglob("*")))).foreach(convert)

for table in ("kernels", "runs"):
    spark.read.parquet(str(lake / table)).createOrReplaceTempView(table)
for question in sorted(Path(__file__).parent.glob("*.sql")):
    for row in spark.sql(question.read_text()).collect():
        print(question.stem, *row, sep="\t")
