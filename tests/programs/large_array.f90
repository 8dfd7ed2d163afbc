! Uses about half a second under a local array of 1 MB, in a routine that is called often.
subroutine smooth(values, count)
  integer :: count, i
  real(8) :: values(count)
  do i = 2, count
    values(i) = sqrt(values(i - 1) + i)
  end do
end subroutine

recursive subroutine solve(total)
  real(8) :: total, work(131072)
  work(1) = total
  call smooth(work, size(work))
  total = work(size(work))
end subroutine

program large_array
  real(8) :: total = 1, seconds = 0
  do while (seconds < 0.5)
    call solve(total)
    call cpu_time(seconds)
  end do
  print *, total
end program
