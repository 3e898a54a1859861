// Lucene's side of the benchmark.
//   index FOLDER TEXTS            builds an index of one segment, and prints its size
//   search FOLDER WORDS PHRASES   prints the times of the top 10 for each kind of query
import java.nio.file.*;
import java.util.*;
import java.util.function.Function;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.store.*;
import org.apache.lucene.util.QueryBuilder;

public class LucenePeer {
  static final int WARM_UPS = 10;
  // Stop words stay, as they do in itsy, so that the same phrases can be found.
  static final Analyzer ANALYZER = new EnglishAnalyzer(CharArraySet.EMPTY_SET);
  static final QueryBuilder BUILDER = new QueryBuilder(ANALYZER);

  public static void main(String[] args) throws Exception {
    try (Directory folder = new MMapDirectory(Path.of(args[1]))) {
      if (args[0].equals("index")) index(folder, Path.of(args[2]));
      else search(folder, Files.readAllLines(Path.of(args[2])), Files.readAllLines(Path.of(args[3])));
    }
  }

  static void index(Directory folder, Path texts) throws Exception {
    var config = new IndexWriterConfig(ANALYZER).setRAMBufferSizeMB(256).setOpenMode(IndexWriterConfig.OpenMode.CREATE);
    try (var writer = new IndexWriter(folder, config); var lines = Files.newBufferedReader(texts)) {
      for (String line; (line = lines.readLine()) != null; ) {
        String[] parts = line.split("\t", 2);
        writer.addDocument(List.of(new TextField("title", parts[0], Field.Store.NO), new TextField("body", parts[1], Field.Store.NO)));
      }
      writer.forceMerge(1);
    }
    long bytes = 0;
    for (String file : folder.listAll()) bytes += folder.fileLength(file);
    System.out.println(bytes);
  }

  static void search(Directory folder, List<String> words, List<String> phrases) throws Exception {
    var searcher = new IndexSearcher(DirectoryReader.open(folder));
    searcher.setQueryCache(null);
    System.out.printf(
        "{\"any\": %s, \"all\": %s, \"phrase\": %s}%n",
        time(searcher, words, text -> eachWord(text, Occur.SHOULD)),
        time(searcher, words, text -> eachWord(text, Occur.MUST)),
        time(searcher, phrases, LucenePeer::inEitherField));
  }

  static Query eachWord(String text, Occur occur) {
    var query = new BooleanQuery.Builder();
    for (String word : text.split(" ")) query.add(inEitherField(word), occur);
    return query.build();
  }

  // BM25 for each field, added up. Lucene's own BM25F, CombinedFieldQuery, has no block bounds and is slower.
  static Query inEitherField(String text) {
    return new BooleanQuery.Builder()
        .add(new BoostQuery(BUILDER.createPhraseQuery("title", text), 3), Occur.SHOULD)
        .add(BUILDER.createPhraseQuery("body", text), Occur.SHOULD)
        .build();
  }

  static String time(IndexSearcher searcher, List<String> queries, Function<String, Query> parse) throws Exception {
    double[] times = new double[queries.size()];
    long hits = 0;
    for (int pass = 0; pass <= WARM_UPS; pass++) {
      hits = 0;
      for (int i = 0; i < times.length; i++) {
        long started = System.nanoTime();
        hits += searcher.search(parse.apply(queries.get(i)), 10).scoreDocs.length;
        times[i] = (System.nanoTime() - started) / 1000.0;
      }
    }
    Arrays.sort(times);
    double mean = Arrays.stream(times).average().orElseThrow();
    return String.format(Locale.ROOT, "{\"mean\": %f, \"p99\": %f, \"hits\": %d}", mean, times[(int) (0.99 * (times.length - 1))], hits);
  }
}
