// Counts the steps that the 3n + 1 rule takes from each number down to 1.
extern "C" __global__ void collatz(int n, const long long *numbers, int *steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int count = 0;
  for (long long x = numbers[i]; x > 1; count++) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
  steps[i] = count;
}
