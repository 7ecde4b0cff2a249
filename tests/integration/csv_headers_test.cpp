#include "support/reading.hpp"

namespace mr::test {
namespace {

using CsvHeaders = JobTest;

const Lines kSaleNames{"model", "count", "area"};

TEST_F(CsvHeaders, ANamedColumnIsNeverReadFromAnother) {
  const auto sales = csv_of<S, I, S>(kSaleNames);
  const std::string prices = "model,price,area\nX1,900,north\n";
  EXPECT_THAT(failure_of(prices, sales), AllOf(HasSubstr("no column \"count\""), HasSubstr("-D csv.column.count=")));
  EXPECT_THAT(failure_of("name,town\nAnn,Rome\n", csv_of<S, S>({"name", "city"})), HasSubstr("no column \"city\""));
  options.settings = {{"csv.column.count", "qty"}};
  EXPECT_THAT(failure_of(prices, sales), AllOf(HasSubstr("no column \"qty\""), HasSubstr("-D csv.column.count=")));
  options.settings = {{"csv.header", "true"}};
  EXPECT_THAT(failure_of("Modell,Anzahl,Gebiet\nX1,2,north\n", sales), HasSubstr("no column \"model\""));
  options.settings = {{"csv.skip", "1"}};
  EXPECT_THAT(run(sales), ElementsAre("X1|2|north"));
}

TEST_F(CsvHeaders, ARowWithNoneOfTheNamesIsNoHeader) {
  EXPECT_THAT(failure_of("X1,pending,north\nX2,5,south\n", csv_of<S, I, S>(kSaleNames)),
              AllOf(HasSubstr("in:1: column 2"), HasSubstr("none of the names")));
  EXPECT_THAT(failure_of("Name,Stadt\nAnn,Rom\n", csv_of<S, S>({"who", "city"})), HasSubstr("-D csv.header=false"));
}

TEST_F(CsvHeaders, ARowThatParsesIsNeverATitle) {
  EXPECT_THAT(failure_of("ann,\nbob,\ndee,TBD\neve,5\n", csv_of<S, MaybeI>()), HasSubstr("in:3: column 2"));
  EXPECT_THAT(failure_of("ann,\nname,n\neve,5\n", csv_of<S, MaybeI>({"name", "n"})), HasSubstr("-D csv.skip=1"));
  options.settings = {{"csv.header", "true"}};
  EXPECT_THAT(run(",city\nann,Oslo\nbob,Lima\n", csv_of<S, S>()), ElementsAre("ann|Oslo", "bob|Lima"));
  EXPECT_THAT(failure_of("Report,\nname,city\nann,Oslo\n", csv_of<S, S>()), HasSubstr("-D csv.skip=1"));
  EXPECT_THAT(failure_of("name,\nann,1\nbob,2\n", csv_of<S, I>()), HasSubstr("-D csv.skip=0"));
}

TEST_F(CsvHeaders, AValueThatDoesNotParseIsNoSignOfOne) {
  for (const std::string value : {"€5", "£", "$5", "USD 5", "#DIV/0!", "Err:502", "<1", "≤5", "~3", "5%", "n/a", "-"})
    EXPECT_THAT(failure_of("a," + value + "\nb,2\n", csv_of<S, I>()), HasSubstr("in:1: column 2")) << value;
  for (const std::string name : {"count", "Größe", "数量", "q1", "col_2", "Price ($)"})
    EXPECT_THAT(run("item," + name + "\nb,2\n", csv_of<S, I>()), ElementsAre("b|2")) << name;
}

TEST_F(CsvHeaders, TheSummaryQuotesOneThatNoNamesDecided) {
  options.split_size = 5;
  EXPECT_THAT(summary_of("X1,pending,north\nX2,5,south\n", csv_of<S, I, S>()),
              HasSubstr("the row \"X1,pending,north\" of " + in + " was taken for a header"));
  EXPECT_THAT(summary_of("model,count,area\nX2,5,south\n", csv_of<S, I, S>(kSaleNames)), Not(HasSubstr("Note")));
}

}  // namespace
}  // namespace mr::test
