! Regions from Fortran: heat spreads through a plate.
!
!   gfortran -O2 -g -o heat heat.f90 -I$(pkg-config --variable=includedir pshwpc) \
!     $(pkg-config --libs pshwpc)
!   psrun -o heat.xml ./heat && psprocess heat.xml
program heat
  use pshwpc
  implicit none
  integer, parameter :: n = 400
  real, allocatable :: plate(:, :)
  integer :: step, ierr

  call ps_hwpc_region_begin('setup', ierr)
  if (ierr /= PS_SUCCESS) call PSF_perror(ierr, 'heat')
  allocate (plate(n, n), source=1.0)
  plate(:, 1) = 100
  call ps_hwpc_region_end('setup')

  call ps_hwpc_region_begin('solve')
  do step = 1, 200
    call ps_hwpc_region_begin('sweep')
    plate(2:n - 1, 2:n - 1) = (plate(:n - 2, 2:n - 1) + plate(3:, 2:n - 1) + &
                               plate(2:n - 1, :n - 2) + plate(2:n - 1, 3:))/4
    call ps_hwpc_region_end('sweep')
  end do
  call ps_hwpc_region_end('solve')

  print '(a, f8.3)', 'near the hot edge:', plate(n/2, 5)
end program
