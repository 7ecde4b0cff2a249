#include "spend_by_region.hpp"

#include <mr/testing.hpp>

const mr::testing::Given kSales{
    .inputs = {{"1,Acme,north", "2,Bolt,south", "3,Cog,north"}, {"10,1,250", "11,3,100", "12,2,75", "13,9,999"}}};

TEST(SpendByRegion, SumsTheOrdersOfKnownCustomers) {
  const mr::testing::Outcome outcome = mr::testing::run(spend_by_region, kSales);
  EXPECT_THAT(outcome, mr::testing::HasRows({"north\t350", "south\t75"}));
  EXPECT_EQ(outcome.counters.get(mr::Builtin::JOIN_UNMATCHED_LEFT_ROWS), 1);
}

TEST(SpendByRegion, GivesOneAnswerHoweverItIsRun) {
  EXPECT_TRUE(mr::testing::same_in_every_shape(spend_by_region, kSales));
}
