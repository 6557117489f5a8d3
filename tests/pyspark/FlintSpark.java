package org.opensearch.flint.spark;

import org.apache.spark.sql.SparkSession;
import scala.Option;

/** The names and signatures of Flint that the driver uses, with nothing behind them. */
public class FlintSpark {
    public FlintSpark(SparkSession spark) {}

    public Monitor flintIndexMonitor() {
        return new Monitor();
    }

    public static class Monitor {
        public void awaitMonitor(Option<String> indexName) {
            System.out.println("awaitMonitor(" + indexName + ")");
        }
    }
}
