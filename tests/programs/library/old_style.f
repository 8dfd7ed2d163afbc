C     PerfSuite's calls in fixed form, with no module.
      program old
      implicit none
      include 'fperfsuite.h'
      integer ierr, n
      integer*8 counts(1)
      character*20 prefix, names(1)
      character*200 text
      call PSF_hwpc_start(ierr)
      if (ierr .ne. PS_ERROR_NOT_INITIALIZED) stop 1
      call PSF_strerror(ierr, text)
      call PSF_hwpc_init(ierr)
      if (ierr .ne. PS_SUCCESS) stop 2
      call PSF_hwpc_numevents(n, ierr)
      if (n .ne. 1) stop 3
      call PSF_hwpc_eventnames(names, ierr)
      call PSF_hwpc_start(ierr)
      call faults(700)
      call PSF_hwpc_reset(ierr)
      call faults(3000)
      call PSF_hwpc_suspend(ierr)
      call PSF_hwpc_read(counts, ierr)
      prefix = 'early.xml'
      call PSF_hwpc_xml_write(prefix, ierr)
      call PSF_hwpc_stop('old', ierr)
      if (ierr .ne. PS_SUCCESS) stop 4
      call PSF_hwpc_shutdown(ierr)
      print '(a, 1x, i0, 1x, a)', trim(names(1)), counts(1), trim(text)
      end
