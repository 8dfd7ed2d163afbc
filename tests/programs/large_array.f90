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

! It asks no clock: on a busy machine it would be preempted there, with the caller of solve gone.
program large_array
  real(8) :: total = 1
  integer :: round
  do round = 1, 600
    call solve(total)
  end do
  print *, total
end program
