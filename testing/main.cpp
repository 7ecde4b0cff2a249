#include <mr/testing/cluster.hpp>

int main(int argc, char** argv) {
  mr::testing::init(argc, argv);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
