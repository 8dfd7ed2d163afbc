module grids
contains
  subroutine relax(cells)
    real, intent(inout) :: cells(:, :)
    integer :: i, j
    do j = 2, size(cells, 2) - 1
      do i = 2, size(cells, 1) - 1
        cells(i, j) = (cells(i - 1, j) + cells(i + 1, j) + cells(i, j - 1) + cells(i, j + 1)) / 4
      end do
    end do
  end subroutine
end module

program main
  use grids
  real :: cells(40, 40)
  call random_number(cells)
  call relax(cells)
  print *, sum(cells)
end program
