import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * A Spark extension that runs each line of the file spark.test.tables before the first statement. It takes
 * the place of a metastore: Spark's embedded one admits one JVM, and a pause runs beside the stream.
 */
public class Tables extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
    private static final AtomicBoolean declared = new AtomicBoolean();

    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        extensions.injectParser(Tables::parser);
        return BoxedUnit.UNIT;
    }

    private static ParserInterface parser(SparkSession spark, ParserInterface inner) {
        Class<?>[] types = {ParserInterface.class};
        return (ParserInterface) Proxy.newProxyInstance(types[0].getClassLoader(), types, (self, method, args) -> {
            if (method.getName().equals("parsePlan") && !declared.getAndSet(true)) {
                for (String line : Files.readAllLines(Path.of(spark.conf().get("spark.test.tables")))) {
                    spark.sql(line);
                }
            }
            try {
                return method.invoke(inner, args);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }
}
