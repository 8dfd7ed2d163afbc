! libpshwpc for Fortran: its codes, and interfaces that let the compiler check each call.
! The module has no code of its own, so any compiler can make its .mod file from this source.
module pshwpc
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_long_long
  implicit none
  private :: c_double, c_int, c_long_long, no_argument, with_text
  include 'fperfsuite.h'

  abstract interface
    subroutine no_argument(ierr)
      import :: c_int
      integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine with_text(text, ierr)
      import :: c_int
      character(*), intent(in) :: text
      integer(c_int), intent(out) :: ierr
    end subroutine
  end interface

  procedure(no_argument) :: PSF_hwpc_init, PSF_hwpc_start, PSF_hwpc_suspend, PSF_hwpc_reset, &
                            PSF_hwpc_shutdown
  procedure(with_text) :: PSF_hwpc_xml_write, PSF_hwpc_stop

  interface ps_hwpc_region_begin
    subroutine PSF_hwpc_region_begin(name, ierr)
      import :: c_int
      character(*), intent(in) :: name
      integer(c_int), intent(out), optional :: ierr
    end subroutine
  end interface

  interface ps_hwpc_region_end
    subroutine PSF_hwpc_region_end(name, ierr)
      import :: c_int
      character(*), intent(in) :: name
      integer(c_int), intent(out), optional :: ierr
    end subroutine
  end interface

  interface
    subroutine PSF_hwpc_numevents(count, ierr)
      import :: c_int
      integer(c_int), intent(out) :: count, ierr
    end subroutine

    subroutine PSF_hwpc_eventnames(names, ierr)
      import :: c_int
      character(*), intent(out) :: names(*)
      integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine PSF_hwpc_read(counts, ierr)
      import :: c_int, c_long_long
      integer(c_long_long), intent(out) :: counts(*)
      integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine PSF_hwpc_coverage(fractions, ierr)
      import :: c_double, c_int
      real(c_double), intent(out) :: fractions(*)
      integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine PSF_strerror(code, text)
      import :: c_int
      integer(c_int), intent(in) :: code
      character(*), intent(out) :: text
    end subroutine

    subroutine PSF_perror(code, message)
      import :: c_int
      integer(c_int), intent(in) :: code
      character(*), intent(in) :: message
    end subroutine
  end interface
end module
