import java.util.HashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;

/** Sums SequenceFiles by key with Hadoop's reader alone, a thread for each file. */
public class SumSequence {
  public static void main(String[] files) {
    HashMap<Text, Long> totals = new HashMap<>();
    java.util.Arrays.stream(files).parallel().map(SumSequence::sum).toList()
        .forEach(sums -> sums.forEach((key, sum) -> totals.merge(key, sum[0], Long::sum)));
    totals.forEach((key, sum) -> System.out.println(key + "\t" + sum));
  }

  private static HashMap<Text, long[]> sum(String file) {
    HashMap<Text, long[]> sums = new HashMap<>();
    Text key = new Text();
    LongWritable value = new LongWritable();
    try (var reader = new SequenceFile.Reader(new Configuration(), SequenceFile.Reader.file(new Path(file)))) {
      while (reader.next(key, value)) {
        long[] sum = sums.get(key);
        if (sum == null) sums.put(new Text(key), sum = new long[1]);
        sum[0] += value.get();
      }
    } catch (java.io.IOException error) {
      throw new java.io.UncheckedIOException(error);
    }
    return sums;
  }
}
