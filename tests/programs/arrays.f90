! Waits in turn for a module's array, a common block's second array, and an allocated one.
module mesh
  integer, parameter :: cells = 4194304
  integer :: links(cells)
end module

subroutine follow(next, count)
  integer :: count, next(count), at, step
  integer(8) :: i
  real :: start, now
  do i = 1, count
    next(i) = int(mod((i - 1) * 1664525_8 + 1013904223_8, int(count, 8))) + 1
  end do
  at = 1
  call cpu_time(start)
  now = start
  do while (now - start < 0.3)
    do step = 1, 100000
      at = next(at)
    end do
    call cpu_time(now)
  end do
  print *, at
end subroutine

program arrays
  use mesh
  integer :: unused(1000), neighbours(cells)
  common /grid/ unused, neighbours
  integer, allocatable :: field(:)
  call follow(links, cells)
  call follow(neighbours, cells)
  allocate(field(cells)) ! allocates
  call follow(field, cells)
end program
