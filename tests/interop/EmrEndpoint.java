import com.amazonaws.AmazonWebServiceClient;
import com.amazonaws.auth.AWSStaticCredentialsProvider;
import com.amazonaws.auth.AnonymousAWSCredentials;
import com.amazonaws.services.emrserverless.AWSEMRServerlessClientBuilder;
import java.lang.reflect.Field;

/** Prints where the SQL plugin's AWS SDK would send a region's EMR calls. It sends none. */
public class EmrEndpoint {
    public static void main(String[] arguments) throws ReflectiveOperationException {
        Object client = AWSEMRServerlessClientBuilder.standard()
                .withRegion(arguments[0])
                .withCredentials(new AWSStaticCredentialsProvider(new AnonymousAWSCredentials()))
                .build();
        Field endpoint = AmazonWebServiceClient.class.getDeclaredField("endpoint");
        endpoint.setAccessible(true);
        System.out.println(endpoint.get(client));
    }
}
