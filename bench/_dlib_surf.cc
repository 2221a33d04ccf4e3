// Times dlib's SURF on the grey bytes of standard input. Prints the keypoints and the seconds.
#include <dlib/image_keypoint/surf.h>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <limits>

int main() {
  long rows = 0, columns = 0;
  std::cin >> rows >> columns;
  std::cin.ignore();
  dlib::array2d<unsigned char> image(rows, columns);
  std::cin.read(reinterpret_cast<char*>(&image[0][0]), rows * columns);
  std::size_t count = 0;
  double least = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 3; ++run) {
    const std::clock_t start = std::clock();
    count = dlib::get_surf_points(image, std::numeric_limits<int>::max()).size();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  std::cout << count << ' ' << least << '\n';
}
